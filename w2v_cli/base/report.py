"""Notes and progress bars, on standard error. Both follow the level of the `w2v` logger."""

import logging
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("w2v")


def progress(label: str, total: float | None, unit: str) -> "tqdm[NoReturn]":
    from tqdm import tqdm  # Queries show no bar and should not pay for the import.

    return tqdm(
        desc=label,
        total=total,
        unit=unit,
        unit_scale=True,
        delay=0.5,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        smoothing=0.05,
        dynamic_ncols=True,
        disable=not log.isEnabledFor(logging.INFO),
    )


@contextmanager
def logging_only(level: int) -> Iterator[None]:
    """Hides messages below `level`, for work that would say the same again. Bars stay."""

    def is_grave(record: logging.LogRecord) -> bool:
        return record.levelno >= level

    log.addFilter(is_grave)
    try:
        yield
    finally:
        log.removeFilter(is_grave)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a word cannot steer the display."""
    if text.isprintable():
        return text
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character) in ("Cc", "Cf") else character
        for character in text
    )


def listed(words: Sequence[str], most: int = 10) -> str:
    """The first few, and how many more there are."""
    more = len(words) - most
    return ", ".join(words[:most]) + (f" and {more:,} more" if more > 0 else "")


def human_bytes(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"
