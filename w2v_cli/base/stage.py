"""What the text stages share: their inputs, their units of work, and an output with a recipe."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

from w2v_cli.base.files import STANDARD_STREAM, compressing, whole_file
from w2v_cli.base.reading import Source, check_inputs, open_source, watch
from w2v_cli.base.recipe import Input, Recipe, read_recipe, write_recipe
from w2v_cli.base.report import log


class Piece(NamedTuple):
    text: bytes
    counts: Counter[str]
    documents: Sequence[Any] = ()
    """Those that the text holds, for whoever listens to the stage."""


class Stage[Block](Protocol):
    """A step from blocks of input to pieces of text.

    Sent to each worker once: keep it picklable, and build heavy state on first use.
    """

    @property
    def name(self) -> str: ...

    @property
    def libraries(self) -> tuple[str, ...]:
        """The distributions whose versions shape the output."""

    def recipe_settings(self) -> dict[str, Any]:
        """All that shapes the output, as JSON values and without paths."""

    def blocks(self, items: Iterable[Any], /) -> Iterator[Block]:
        """Cut what the inputs' `read` gives into independent units of work."""

    def transform(self, block: Block) -> Piece: ...

    def summarise(self, counts: Counter[str]) -> dict[str, Any]:
        """The recipe's counts. Tells the user of them, or raises if nothing usable came out."""


class Inputs(Protocol):
    """What a stage reads: whole files, or the documents of a corpus."""

    @property
    def named(self) -> list[Path]:
        """As the user gave them."""

    @property
    def files(self) -> list[Path]: ...

    def recipe_inputs(self) -> list[Input]: ...

    def check_unchanged(self) -> None:
        """Fail if a file has been written to since it was listed."""

    def read(
        self, files: list[Path], threads: int = 1, advance: Callable[[int], Any] = int
    ) -> Generator[Any]:
        """What these of the `files` hold. `advance` hears of bytes read from disk."""


class WholeFiles:
    def __init__(self, files: list[Path]) -> None:
        check_inputs(files)
        self.named, self.files, self.check_unchanged = files, files, watch(files)

    def recipe_inputs(self) -> list[Input]:
        return list(map(Input.of, self.files))

    def read(
        self, files: list[Path], threads: int = 1, advance: Callable[[int], Any] = int
    ) -> Generator[Source]:
        for path in files:
            with open_source(path, threads, advance) as source:
                yield source


def write_output(
    planned: Recipe,
    inputs: list[Path],
    output: Path,
    reuse: bool,
    write: Callable[[BinaryIO, Path | None], dict[str, Any]],
) -> Recipe:
    """Write a stage's output whole, with its recipe. With `reuse`, one that is up to date stays.

    `write` gets the stream and a scratch folder beside the output, and returns the recipe's counts.
    """
    if reuse and (earlier := up_to_date(planned, read_recipe(output), output)):
        return earlier
    with whole_file(output, inputs) as file, compressing(file, output) as stream:
        # The temporary folder may be in memory, and the draft's is cleared even after a kill.
        scratch = None if output == STANDARD_STREAM else Path(file.name).parent
        recipe = replace(planned, counts=write(stream, scratch))
    write_recipe(output, recipe)
    return recipe


def up_to_date(planned: Recipe, earlier: Recipe | None, output: Path) -> Recipe | None:
    if earlier and earlier.same_work(planned):
        log.info("%s: %s is up to date.", planned.stage, output)
        return earlier
    return None
