"""Finding dumps among a user's files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import natural_order
from w2v_cli.base.reading import open_source
from w2v_cli.base.report import log
from w2v_cli.wiki.dump import HEAD_BYTES, decode_head, form_of, is_web_page

_NAMED_AS_DUMP = re.compile(r"(?:\.xml(?:-p\d+p\d+)?|wiki.*\.json)\.(?:bz2|gz|xz)$|wiki.*\.xml$")
_WIKIMEDIA_NAME = re.compile(r"[a-z_]+wik[a-z_]+-(?:latest|20\d\d)")
_COMPRESSED = re.compile(r"\.(?:bz2|gz|xz)$")
_NUMBER_IN_NAME = re.compile(r"(20\d\d(?:-?\d\d-?\d\d)?(?!\d))|p\d+(?:[pr]\d+)+|\d+")
_CHECKSUM_LIST = re.compile(r"(?i)(?:md5|sha\d+)sums?(?:\.txt)?$")
_CHECKSUM_LINE = re.compile(r"(?m)^[0-9a-fA-F]{32,128} [ *]?(?:.*/)?(.+?)\s*$")
_DATE_IN_NAME = re.compile(r"-20\d{6}-")
_PART_NUMBER = re.compile(r"(?:articles|multistream|current)(\d+)\.xml")


def is_dump(path: Path) -> bool:
    """Whether a file is a dump.

    By content. A failed download under a dump's name counts, so that it gets reported.
    """
    if not path.is_file():
        return False
    try:
        with open_source(path) as source:
            head = decode_head(source.read(HEAD_BYTES))
    except W2VError:
        head = ""
    failed = not head.strip() or is_web_page(head)
    return form_of(head) is not None or (failed and bool(_NAMED_AS_DUMP.search(path.name)))


def dumps_in(folder: Path) -> list[Path]:
    """A folder's dumps, in natural order: part 2 before part 10."""
    files = [path for path in folder.glob("*") if path.is_file() and path.name[0] != "."]
    dumps = {path for path in files if is_dump(path)}
    # A part that is too damaged to recognise must fail the run, not go missing from it.
    sets = {_set_name(path) for path in dumps}
    parts = (path for path in files if _set_name(path) in sets)
    return sorted(parts, key=lambda path: natural_order(path.name))


def find_dumps(folders: Iterable[Path]) -> list[Path]:
    """The one dump, or the one set of parts, that these folders hold."""
    folders = list({folder.resolve(): folder for folder in folders}.values())
    sets = _sets(path for folder in folders for path in dumps_in(folder))
    if not sets:
        places = " or ".join("this folder" if path == Path() else str(path) for path in folders)
        raise W2VError(
            f"There is no Wikipedia dump in {places}. Download one from dumps.wikimedia.org, "
            "then type: w2v extract zhwiki-latest-pages-articles.xml.bz2"
        )
    if len(sets) > 1:
        raise _several(sets)
    _check_complete(sets[0])
    return sets[0]


def with_folders_opened(paths: Iterable[Path]) -> list[Path]:
    """The files to read. Refuses a set of parts of which one was never downloaded."""
    paths = list(paths)
    for named in _sets(path for path in paths if path.is_file()):
        # All the parts of a folder, as a shell's `*` names them, stand for the whole dump.
        if len(named) > 1 and set(_siblings(named[0])) <= set(named):
            _check_complete(named)
    return [dump for path in paths for dump in (_parts_in(path) if path.is_dir() else [path])]


def _parts_in(folder: Path) -> list[Path]:
    """The dumps of a folder that was named.

    Whatever their names, unless these show that the same pages would be read twice.
    """
    dumps = dumps_in(folder) or find_dumps([folder])
    downloads = _sets(path for path in dumps if _WIKIMEDIA_NAME.match(path.name))
    if len(downloads) > 1 or len(set(map(_unpacked, dumps))) < len(dumps):
        raise _several(_sets(dumps))
    for parts in _sets(dumps):
        _check_complete(parts)
    return dumps


def _siblings(part: Path) -> list[Path]:
    return [path for path in part.parent.iterdir() if _set_name(path) == _set_name(part)]


def _check_complete(parts: list[Path]) -> None:
    """Holds one set against the lists of checksums beside it. Without one, only gaps show."""
    first = parts[0]
    here = {_unpacked(path) for path in parts}
    for listing in sorted(first.parent.iterdir()):
        if not (_CHECKSUM_LIST.search(listing.name) and listing.is_file()):
            continue
        names = _CHECKSUM_LINE.findall(listing.read_text("utf-8-sig", errors="replace"))
        if "-latest-" in first.name:  # Wikimedia lists those under their dates.
            names = [_DATE_IN_NAME.sub("-latest-", name) for name in names]
        missing = [
            path.name
            for path in map(Path, names)
            if _set_name(_unpacked(path)) == _set_name(_unpacked(first))
            and _unpacked(path) not in here
        ]
        if missing:
            more = f" and {len(missing) - 3:,} more" if len(missing) > 3 else ""
            raise W2VError(
                f"The dump is not whole: it lacks {', '.join(missing[:3])}{more}, which {listing} "
                "lists. Download what is missing, or move that list away to read only these parts."
            )
    numbers = {int(found[1]) for path in parts if (found := _PART_NUMBER.search(path.name))}
    if gap := next((number for number in range(1, len(numbers) + 1) if number not in numbers), 0):
        _warn_of_gap(first.with_name(_set_name(first)), gap)


@cache
def _warn_of_gap(parts: Path, number: int) -> None:
    log.warning("%s has no part %d, so this is only some of the dump.", parts, number)


def _unpacked(path: Path) -> Path:
    """The file's bare name, as it would be once decompressed."""
    return Path(_COMPRESSED.sub("", path.name))


def _sets(dumps: Iterable[Path]) -> list[list[Path]]:
    sets = defaultdict(list)
    for path in dumps:
        sets[path.parent, _set_name(path)].append(path)
    return list(sets.values())


def _set_name(path: Path) -> str:
    """What the parts of one dump have in common.

    Parts' names differ in their numbers, but not in their dates.
    """
    return _NUMBER_IN_NAME.sub(lambda number: number[1] or "*", path.name)


def _several(sets: list[list[Path]]) -> W2VError:
    names = [str(one.with_name(_set_name(one)) if more else one) for one, *more in sets]
    typed = f'"{names[0]}"' if " " in names[0] else names[0]
    return W2VError(
        f"Found {len(sets)} dumps: {', '.join(names)}.\nName the one to use: w2v extract {typed}"
    )
