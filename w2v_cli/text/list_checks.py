"""Tells the user of the entries of a word list that will not do what they were listed for."""

import re
from collections.abc import Callable, Iterable
from itertools import compress

from w2v_cli.base.alphabets import HAN, HANGUL
from w2v_cli.base.report import log, printable
from w2v_cli.text.word_lists import WordList

# As in 区块链/n and 区块链|100.
_STUCK_FIELD = re.compile(f"[{HAN}{HANGUL}]_?[/|:=,;][ -~]+$")
# Longer lists would slow the search, and are long enough for their encoding to be sure.
_MOST_ENTRIES_WATCHED = 32


def check_lists(lists: list[WordList], cut: Callable[[list[str]], list[list[str]]]) -> None:
    """Warns of entries that cannot work. `cut` gives each text's tokens under these lists."""
    for listed in lists:
        entries = listed.entries
        if not listed.is_dictionary:
            # What is left of an entry that stands alone was not removed.
            cuts = cut([entry.replace("_", " ") for entry in entries])
            _warn(
                listed,
                compress(entries, cuts),
                "can never match, since text is cut or spelt otherwise",
                "List single words, or add those entries to --user-dict too.",
            )
            continue
        _warn(
            listed,
            filter(_STUCK_FIELD.search, entries),
            "can never match, since other fields stick to the word",
            "Put a tab or a space after each word.",
        )
        _warn(
            listed,
            (word for word, frequency in entries.items() if frequency == 0),
            "have a frequency of 0, which tells the segmenter to split them",
            "To keep them whole, take the frequency out.",
        )


def _warn(listed: WordList, entries: Iterable[str], fault: str, step: str) -> None:
    if found := list(entries):
        share = f"{len(found):,} of the {len(listed.entries):,} entries of {listed.path}"
        log.warning(f"{share}, such as {printable(found[0][:30])}, {fault}. {step}")


def watched_lists(lists: list[WordList]) -> dict[str, list[str]]:
    """The short lists by name, each with what to look for in normalised text."""
    return {
        str(listed.path): [entry.partition("_")[0].removesuffix("다") for entry in listed.entries]
        for listed in lists
        if 0 < len(listed.entries) <= _MOST_ENTRIES_WATCHED
    }


def report_unmatched(name: str, entries: list[str]) -> None:
    log.warning(
        f"No entry of {name}, such as {printable(entries[0][:30])}, occurs in the text. "
        "If that is not how you wrote it, save the list as UTF-8."
    )
