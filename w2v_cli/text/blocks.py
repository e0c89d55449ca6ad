"""Blocks of text for the stages that take both users' files and our own outputs."""

from collections.abc import Iterator

from w2v_cli.errors import W2VError
from w2v_cli.reading import BLOCK_BYTES, Source, text_blocks
from w2v_cli.recipe import read_recipe


def prose_blocks(source: Source, encoding: str | None, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """`encoding` is for users' files: a file with a recipe is ours, and so is UTF-8."""
    blocks = text_blocks(source, "utf-8" if read_recipe(source.path) else encoding, size)
    first = next(blocks, b"")
    if b"<mediawiki " in first[:200] or first.startswith(b'{"index":{'):
        raise W2VError(f"{source.name} is a Wikipedia dump. Run `w2v extract` on it first.")
    if first:
        yield first
    yield from blocks
