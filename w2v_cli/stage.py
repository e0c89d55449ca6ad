"""What the text stages share: blocks in, text out, in order, on every core, with a recipe."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from w2v_cli.files import whole_file
from w2v_cli.parallel import Compute, ordered_map
from w2v_cli.reading import Source, check_inputs, open_sources
from w2v_cli.recipe import Recipe, plan_recipe, read_recipe, write_recipe
from w2v_cli.report import log

Block = TypeVar("Block")


class Piece(NamedTuple):
    text: bytes
    counts: Counter[str]


class Stage(Protocol[Block]):
    """Sent to each worker once: keep it picklable, and build heavy state on first use."""

    @property
    def name(self) -> str: ...

    @property
    def libraries(self) -> tuple[str, ...]:
        """The distributions whose versions shape the output."""

    def recipe_settings(self) -> dict[str, Any]:
        """All that shapes the output, as JSON values and without paths."""

    def blocks(self, sources: Iterable[Source]) -> Iterator[Block]:
        """Cut the inputs into independent units of work."""

    def transform(self, block: Block) -> Piece: ...

    def summarise(self, counts: Counter[str]) -> dict[str, Any]:
        """The recipe's counts. Tells the user of them, or raises if nothing usable came out."""


def run_stage(
    stage: Stage[Any], inputs: list[Path], output: Path, compute: Compute, reuse: bool = False
) -> Recipe:
    """With `reuse`, an output that is up to date is left as it is."""
    check_inputs(inputs)
    recipe = plan_recipe(stage.name, stage.recipe_settings(), inputs, stage.libraries)
    if reuse and (earlier := up_to_date(recipe, read_recipe(output), output)):
        return earlier
    counts: Counter[str] = Counter()
    with whole_file(output, inputs) as stream:
        with closing(_pieces(stage, inputs, compute)) as pieces:
            for piece in pieces:
                stream.write(piece.text)
                counts.update(piece.counts)
        recipe = replace(recipe, counts=stage.summarise(counts))
    write_recipe(output, recipe)
    return recipe


def up_to_date(planned: Recipe, earlier: Recipe | None, output: Path) -> Recipe | None:
    if earlier and earlier.same_work(planned):
        log.info("%s: %s is up to date.", planned.stage, output)
        return earlier
    return None


def _pieces(stage: Stage[Any], inputs: list[Path], compute: Compute) -> Generator[Piece]:
    cores = compute.cores
    with closing(open_sources(inputs, stage.name, cores)) as sources:
        yield from ordered_map(stage.transform, stage.blocks(sources), cores)
