"""What the text stages share: blocks in, text out, in order, on every core, with a recipe."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from w2v_cli.files import STANDARD_STREAM, compressing, whole_file
from w2v_cli.parallel import Compute, ordered_map
from w2v_cli.reading import Source, bytes_on_disk, check_inputs, open_source, watch
from w2v_cli.recipe import Input, Recipe, plan_recipe, read_recipe, write_recipe
from w2v_cli.report import log, progress


class Piece(NamedTuple):
    text: bytes
    counts: Counter[str]
    documents: Sequence[Any] = ()
    """Those that the text holds, for whoever listens to the stage."""


class Stage[Block](Protocol):
    """Sent to each worker once: keep it picklable, and build heavy state on first use."""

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


def run_stage(
    stage: Stage[Any],
    inputs: Inputs | list[Path],
    output: Path,
    compute: Compute,
    reuse: bool = False,
    inputs_apart: bool = True,
    prepare: Callable[[Path | None], Stage[Any]] | None = None,
    listen: Callable[[Piece], None] = lambda piece: None,
) -> Recipe:
    """With `reuse`, an output that is up to date is left as it is.

    `inputs_apart` says that the blocks of an input do not depend on the inputs before it.
    `prepare` gives the stage to run, once there is work to do. It may use the folder that it gets.
    `listen` hears of each piece in order, and may add to its counts.
    """
    inputs = WholeFiles(inputs) if isinstance(inputs, list) else inputs
    recipe = plan_recipe(stage.name, stage.recipe_settings(), [], stage.libraries)
    recipe = replace(recipe, inputs=inputs.recipe_inputs())
    if reuse and (earlier := up_to_date(recipe, read_recipe(output), output)):
        return earlier
    counts: Counter[str] = Counter()
    with whole_file(output, inputs.named) as file, compressing(file, output) as stream:
        scratch = Path(file.name).parent if inputs_apart and output != STANDARD_STREAM else None
        stage = prepare(scratch) if prepare else stage
        with closing(_pieces(stage, inputs, compute, scratch)) as pieces:
            for piece in pieces:
                listen(piece)
                stream.write(piece.text)
                counts.update(piece.counts)
        inputs.check_unchanged()
        recipe = replace(recipe, counts=stage.summarise(counts))
    write_recipe(output, recipe)
    return recipe


def up_to_date(planned: Recipe, earlier: Recipe | None, output: Path) -> Recipe | None:
    if earlier and earlier.same_work(planned):
        log.info("%s: %s is up to date.", planned.stage, output)
        return earlier
    return None


def _pieces(
    stage: Stage[Any], inputs: Inputs, compute: Compute, scratch: Path | None
) -> Generator[Piece]:
    if compute.ray is None:
        with closing(_blocks(stage, inputs, compute.cores)) as blocks:
            yield from ordered_map(stage.transform, blocks, compute.cores)
        return

    from w2v_cli.cluster.checking import checked_cluster
    from w2v_cli.cluster.mapping import cluster_map
    from w2v_cli.cluster.stages import pieces_by_file, worth_sharing_out

    cluster = checked_cluster(compute, stage.libraries)
    if scratch and worth_sharing_out(inputs.files, cluster):
        yield from pieces_by_file(stage, inputs, scratch, cluster)
    else:
        with closing(_blocks(stage, inputs, compute.cores)) as blocks:
            yield from cluster_map(stage.transform, blocks, cluster)


def _blocks[Block](stage: Stage[Block], inputs: Inputs, threads: int) -> Generator[Block]:
    with (
        progress(stage.name, bytes_on_disk(inputs.files) or None, "B") as bar,
        closing(inputs.read(inputs.files, threads, bar.update)) as items,
    ):
        yield from stage.blocks(items)
