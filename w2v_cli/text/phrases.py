"""The `phrases` stage: joins pairs of words that belong together, as in new_york."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.base.reading import check_inputs
from w2v_cli.base.recipe import Recipe, plan_recipe
from w2v_cli.base.report import log, progress
from w2v_cli.base.scratch import temporary_folder
from w2v_cli.base.stage import write_output
from w2v_cli.text.collocations import Collocations, find_collocations
from w2v_cli.text.joining import joined_text
from w2v_cli.text.model_phrases import pairs_in
from w2v_cli.text.settings import PhraseSettings
from w2v_cli.tokens.encoding import EncodedCorpus, encode_files


class Phrase(NamedTuple):
    phrase: str
    score: float
    occurrences: int


def join_phrases(
    inputs: list[Path],
    output: Path,
    settings: PhraseSettings,
    compute: Compute,
    reuse: bool = False,
) -> Recipe:
    check_inputs(inputs)
    shaping = {
        "scoring": settings.method,
        "threshold": settings.cutoff,
        "best_first": True,
        "min_count": settings.min_count,
        "encoding": settings.encoding,
    }
    recipe = plan_recipe("phrases", shaping, inputs)

    def write(stream: BinaryIO, scratch: Path | None) -> dict[str, Any]:
        joins = 0
        with (
            _collocations(inputs, settings, compute, scratch) as (corpus, pairs),
            progress("phrases", len(corpus.ids), " tokens") as bar,
        ):
            for text, done, joined in joined_text(corpus, pairs):
                stream.write(text.data)
                bar.update(done)
                joins += joined
        log.info(f"phrases: found {len(pairs.scores):,}, and joined {joins:,} pairs of words.")
        earlier = pairs_in(recipe)
        run = 1 + max(earlier.values(), default=0)
        found = {phrase: run for phrase in _spelt(corpus, pairs) if phrase not in earlier}
        counts = {"phrases": len(pairs.scores), "joined": joins, "tokens": corpus.tokens - joins}
        return counts | {"pairs": earlier | found}

    return write_output(recipe, inputs, output, reuse, write)


def list_phrases(inputs: list[Path], settings: PhraseSettings, compute: Compute) -> list[Phrase]:
    """What `join_phrases` would join, best first."""
    with _collocations(inputs, settings, compute, None) as (corpus, pairs):
        return list(
            map(Phrase, _spelt(corpus, pairs), pairs.scores.tolist(), pairs.counts.tolist())
        )


def _spelt(corpus: EncodedCorpus, pairs: Collocations) -> Iterator[str]:
    words = corpus.vocabulary.words
    for first, second in zip(pairs.firsts.tolist(), pairs.seconds.tolist(), strict=True):
        yield (words[first] + b"_" + words[second]).decode()


@contextmanager
def _collocations(
    inputs: list[Path], settings: PhraseSettings, compute: Compute, beside: Path | None
) -> Iterator[tuple[EncodedCorpus, Collocations]]:
    if compute.ray is not None:
        raise W2VError("phrases runs on one machine. Leave out --ray.")
    with temporary_folder(beside) as folder:
        corpus = encode_files(inputs, folder, compute.cores, encoding=settings.encoding)
        if not corpus.tokens:
            raise W2VError(f"{', '.join(map(str, inputs))} holds no words. Name a file that does.")
        pairs = find_collocations(corpus, settings, compute.cores)
        if not len(pairs.scores):
            log.warning(
                f"No pair of words scores above {settings.cutoff:g}. "
                "Try a lower --threshold or --min-count."
            )
        yield corpus, pairs
