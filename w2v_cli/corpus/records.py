"""JSON Lines, JSON arrays and other streams of records as tables."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.corpus.columns import Row, is_name_of_text
from w2v_cli.corpus.tables import MOST_ROW_CHARACTERS, Table, first_rows, grid_table

_BETWEEN_VALUES = re.compile(r"[\s,]*").match
_LINES_OF_LISTS = re.compile(r"\s*\[[^\n]*\][ \t]*\n\s*\[")
# A value that is cut inside `false` or an escaped emoji fails this far before the cut.
_LONGEST_LITERAL = 16
_MOST_LEVELS_NAMED = 6
_parse = json.JSONDecoder(strict=False).raw_decode


def json_table(name: str, blocks: Iterator[str], wanted: Sequence[str]) -> Table:
    values = _json_values(name, blocks)
    first = [value for _, value in zip(range(2), values, strict=False)]
    if len(first) == 1 and isinstance(first[0], dict):
        return record_table(name, _records_in(first[0], wanted), wanted)
    return record_table(name, chain(first, values), wanted)


def record_table(name: str, records: Iterable[Any], wanted: Sequence[str]) -> Table:
    """A record that is a bare string or a list of words is a row with the one column `text`."""
    numbered = enumerate(records, 1)
    first = first_rows(numbered)
    widths = {len(record) if isinstance(record, list) else 0 for _, record in first}
    if len(widths) == 1 and 0 not in widths and not _are_words(record for _, record in first):
        grid = ((n, row if isinstance(row, list) else [row]) for n, row in chain(first, numbered))
        return grid_table(name, grid, wanted)

    def rows(numbered: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Row]]:
        for number, record in numbered:
            yield number, record if type(record) is dict else {"text": record}

    sample = [row for _, row in rows(first)]
    columns = dict.fromkeys(field for row in sample for field in _fields(row, _MOST_LEVELS_NAMED))
    return Table(name, list(columns), sample, rows(chain(first, numbered)))


def _are_words(lists: Iterable[list[Any]]) -> bool:
    return all(isinstance(item, str) and len(item) < 8 for items in lists for item in items)


def _fields(row: Row, levels: int) -> Iterator[str]:
    """A record's fields. Those of nested objects have dots, as in `user.name`."""
    for key, value in row.items():
        items = value[:10] if isinstance(value, list) else [value]
        inner = [item for item in items if isinstance(item, dict)] if levels else []
        yield from (f"{key}.{field}" for item in inner for field in _fields(item, levels - 1))
        if not inner:
            yield key


def _records_in(whole: dict[str, Any], wanted: Sequence[str]) -> Iterable[Any]:
    """The rows of a file that is one object: as pandas saves them, wrapped, or the object alone."""
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        return [whole["columns"], *whole["data"]]
    if not whole:
        return []
    texts = [key for key, value in whole.items() if isinstance(value, str)]
    if any(key in wanted if wanted else is_name_of_text(key) for key in texts):
        return [whole]
    values = list(whole.values())
    if all(isinstance(value, dict) and value for value in values):
        if len({tuple(value) for value in values}) == 1 and all(map(str.isdigit, values[0])):
            return ({name: whole[name][index] for name in whole} for index in values[0])
        if len(values) > 1 and all(value.keys() & values[0].keys() for value in values):
            return values  # The keys are ids.
    if all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1:
        if len(values) > 1:
            return (dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True))
        return values[0]  # type: ignore[no-any-return]
    if all(key[-1:].isdigit() for key in whole) and len(values) > 2:
        return values
    sizes = [len(str(value)) for value in values]
    bulk = values[sizes.index(max(sizes))]
    if isinstance(whole.get("data"), list | dict):
        bulk = whole["data"]
    elif 2 * max(sizes) < sum(sizes):
        return [whole]
    if isinstance(bulk, list) and bulk and isinstance(bulk[0], dict):
        return bulk
    return _records_in(bulk, wanted) if isinstance(bulk, dict) else [whole]


def _json_values(name: str, blocks: Iterator[str]) -> Iterator[Any]:
    """The values of JSON Lines, or the items of an array, with only a few in memory."""
    text, at, lines_before = next(blocks, ""), 0, 0
    has_arrays = text.lstrip().startswith("[") and not _LINES_OF_LISTS.match(text)
    in_array = False

    def read_more() -> bool:
        """Doubles what is held, so that a long value is not parsed too often."""
        nonlocal text, at, lines_before
        pieces, wanted = [text[at:]], len(text) - at
        if wanted > MOST_ROW_CHARACTERS:
            raise W2VError(
                f"{name}, line {line_of(at):,}, starts a JSON value of over "
                f"{MOST_ROW_CHARACTERS:,} characters. Save the records as JSON Lines or an array."
            )
        while wanted >= 0 and (block := next(blocks, "")):
            pieces.append(block)
            wanted -= len(block)
        if len(pieces) > 1:
            text, at, lines_before = "".join(pieces), 0, line_of(at) - 1
        return len(pieces) > 1

    def line_of(place: int) -> int:
        return lines_before + text.count("\n", 0, place) + 1

    def invalid(place: int, fault: str) -> W2VError:
        return W2VError(
            f"{name}, line {line_of(min(place, len(text) - 1)):,}, is not valid JSON ({fault}). "
            "Mend or remove that record, or give --raw to read the file as plain lines."
        )

    while True:
        at = _BETWEEN_VALUES(text, at).end()  # type: ignore[union-attr]
        if at == len(text):
            if read_more():
                continue
            if in_array:
                raise invalid(at, "the array is not closed")
            return
        if has_arrays and text[at] == "[]"[in_array]:
            in_array, at = not in_array, at + 1
            continue
        try:
            value, at = _parse(text, at)
        except json.JSONDecodeError as error:
            is_cut = error.pos > len(text) - _LONGEST_LITERAL or "Unterminated" in error.msg
            if not (is_cut and read_more()):
                raise invalid(error.pos if in_array else at, error.msg) from None
        except ValueError:
            raise invalid(at, "a number is too long") from None
        else:
            yield value
