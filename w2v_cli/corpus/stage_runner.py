"""Runs a text stage over its inputs: in order, and on every core or on a cluster."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from w2v_cli.base.parallel import Compute, ordered_map
from w2v_cli.base.reading import bytes_on_disk
from w2v_cli.base.recipe import Recipe, plan_recipe
from w2v_cli.base.report import progress
from w2v_cli.base.stage import Inputs, Piece, Stage, WholeFiles, write_output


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
    """Writes a stage's output and recipe. With `reuse`, one that is up to date stays.

    `inputs_apart` says that the blocks of an input do not depend on the inputs before it.
    `prepare` gives the stage to run, once there is work to do. It may use the folder that it gets.
    `listen` hears of each piece in order, and may add to its counts.
    """
    inputs = WholeFiles(inputs) if isinstance(inputs, list) else inputs
    recipe = plan_recipe(stage.name, stage.recipe_settings(), [], stage.libraries)
    recipe = replace(recipe, inputs=inputs.recipe_inputs())

    def write(stream: BinaryIO, scratch: Path | None) -> dict[str, Any]:
        scratch = scratch if inputs_apart else None
        prepared, counts = prepare(scratch) if prepare else stage, Counter[str]()
        with closing(_pieces(prepared, inputs, compute, scratch)) as pieces:
            for piece in pieces:
                listen(piece)
                stream.write(piece.text)
                counts.update(piece.counts)
        inputs.check_unchanged()
        return prepared.summarise(counts)

    return write_output(recipe, inputs.named, output, reuse, write)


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
