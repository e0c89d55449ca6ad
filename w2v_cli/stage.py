"""What the text stages share: blocks in, text out, in order, on every core, with a recipe."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from w2v_cli.files import STANDARD_STREAM, compressing, whole_file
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
    stage: Stage[Any],
    inputs: list[Path],
    output: Path,
    compute: Compute,
    reuse: bool = False,
    inputs_apart: bool = True,
) -> Recipe:
    """With `reuse`, an output that is up to date is left as it is.

    `inputs_apart` says that the blocks of an input do not depend on the inputs before it.
    """
    check_inputs(inputs)
    recipe = plan_recipe(stage.name, stage.recipe_settings(), inputs, stage.libraries)
    if reuse and (earlier := up_to_date(recipe, read_recipe(output), output)):
        return earlier
    counts: Counter[str] = Counter()
    with whole_file(output, inputs) as file, compressing(file, output) as stream:
        scratch = Path(file.name).parent if inputs_apart and output != STANDARD_STREAM else None
        with closing(_pieces(stage, inputs, compute, scratch)) as pieces:
            for text, its_counts in pieces:
                stream.write(text)
                counts.update(its_counts)
        recipe = replace(recipe, counts=stage.summarise(counts))
    write_recipe(output, recipe)
    return recipe


def up_to_date(planned: Recipe, earlier: Recipe | None, output: Path) -> Recipe | None:
    if earlier and earlier.same_work(planned):
        log.info("%s: %s is up to date.", planned.stage, output)
        return earlier
    return None


def _pieces(
    stage: Stage[Any], inputs: list[Path], compute: Compute, scratch: Path | None
) -> Generator[tuple[bytes, Counter[str]]]:
    cores = compute.cores
    with closing(open_sources(inputs, stage.name, cores)) as sources:
        if compute.ray is None:
            yield from ordered_map(stage.transform, stage.blocks(sources), cores)
            return

        from w2v_cli.cluster.checking import checked_cluster
        from w2v_cli.cluster.mapping import cluster_map
        from w2v_cli.cluster.stages import pieces_by_file, worth_sharing_out

        cluster = checked_cluster(compute, stage.libraries)
        if scratch and worth_sharing_out(inputs, cluster):
            yield from pieces_by_file(
                stage.name, stage.blocks, stage.transform, inputs, scratch, cluster
            )
        else:
            yield from cluster_map(stage.transform, stage.blocks(sources), cluster)
