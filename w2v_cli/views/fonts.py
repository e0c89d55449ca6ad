"""Installed fonts that hold the labels' characters, so that none is drawn as an empty box."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from matplotlib.font_manager import FontEntry, findSystemFonts, fontManager, weight_dict
from matplotlib.ft2font import FT2Font

from w2v_cli.base.errors import W2VError
from w2v_cli.views.theme import CJK_FAMILIES

_OWN_FAMILY = "DejaVu Sans"  # It comes with matplotlib.
_PREFERRED = [_OWN_FAMILY, *CJK_FAMILIES]
# These claim every character, and draw a box for it.
_PLACEHOLDERS = re.compile(r"last ?resort|adobe (blank|notdef)", re.IGNORECASE)

_WHAT_TO_INSTALL = {
    "win32": "add the Chinese or Korean supplemental fonts under Settings, Optional features",
    "darwin": "brew install --cask font-noto-sans-cjk",
    "linux": "apt install fonts-noto-cjk, or dnf install google-noto-sans-cjk-fonts",
}


def choose_families(characters: Iterable[str], font: str | None) -> tuple[list[str], set[str]]:
    """Families to try in turn, `font` first, and the characters that none of them holds."""
    missing = set(characters)
    families = []
    for face in _candidates(font):
        with suppress(OSError, RuntimeError):  # Removed since matplotlib listed it.
            glyphs = FT2Font(face.fname, face_index=face.index)
            if held := {c for c in missing if glyphs.get_char_index(ord(c))}:
                families.append(face.name)
                missing -= held
        if not missing:
            break
    return families, missing


def font_advice(missing: set[str]) -> str:
    shown = " ".join(sorted(missing)[:8]) + " …" * (len(missing) > 8)
    command = _WHAT_TO_INSTALL.get(sys.platform, _WHAT_TO_INSTALL["linux"])
    return (
        f"No installed font has {shown}.\nInstall one (for Chinese and Korean: {command}), "
        "name a font file with --font, or write .html, which uses the browser's fonts."
    )


def _candidates(font: str | None) -> Iterator[FontEntry]:
    if font is not None:
        yield _named(font)
    yield from _regular_faces(fontManager.ttflist)
    yield from _regular_faces(_add_new_fonts())


def _regular_faces(faces: list[FontEntry]) -> list[FontEntry]:
    """One face of each family, the preferred families first."""

    def rank(face: FontEntry) -> tuple[int, str, bool, int]:
        place = _PREFERRED.index(face.name) if face.name in _PREFERRED else len(_PREFERRED)
        weight = weight_dict[face.weight] if isinstance(face.weight, str) else face.weight
        return place, face.name, face.style != "normal", abs(weight - 400)

    families: dict[str, FontEntry] = {}
    for face in sorted(faces, key=rank):
        if not _PLACEHOLDERS.search(face.name):
            families.setdefault(face.name, face)
    return list(families.values())


def _add_new_fonts() -> list[FontEntry]:
    """matplotlib lists the fonts once, and would never see one installed on our advice."""
    known = len(fontManager.ttflist)
    for path in sorted(set(findSystemFonts()) - {face.fname for face in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):
            fontManager.addfont(path)
    return fontManager.ttflist[known:]


def _named(font: str) -> FontEntry:
    if (path := Path(font).expanduser()).is_file():
        known = len(fontManager.ttflist)
        with suppress(OSError, RuntimeError):
            fontManager.addfont(path)
        if added := fontManager.ttflist[known:]:
            # Under a name of its own, or an installed face of its family might be drawn instead.
            face = replace(_regular_faces(added)[0], name=f"file {known}", weight=400)
            fontManager.ttflist[known:] = [face]
            return face
        raise W2VError(f"{font} is not a font. Give --font a .ttf, .otf or .ttc file.")
    _add_new_fonts()
    for face in _regular_faces(fontManager.ttflist):
        if face.name.casefold() == font.casefold():
            return face
    raise W2VError(
        f"--font {font} is neither a file nor an installed family. "
        "Give a font file's path, or leave it out to have one chosen."
    )
