"""The `segment` stage: documents to lines of tokens."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from w2v_cli.corpus.documents import BATCH_BYTES, Batch, Corpus
from w2v_cli.errors import W2VError
from w2v_cli.files import STANDARD_STREAM, check_replaceable
from w2v_cli.parallel import Compute
from w2v_cli.recipe import Recipe
from w2v_cli.report import log, printable
from w2v_cli.stage import Piece, run_stage
from w2v_cli.text.characters import normalise
from w2v_cli.text.cleaning import blocks_of, cleaned, lines_of
from w2v_cli.text.language import check_language, language_of
from w2v_cli.text.libraries import OPENCC
from w2v_cli.text.list_checks import check_lists, report_unmatched, watched_lists
from w2v_cli.text.rules import MAX_TOKEN_BYTES, Rules
from w2v_cli.text.settings import SegmentSettings
from w2v_cli.text.tokeniser import Tokeniser

_COMMONEST_SHOWN = 20
_COMMONEST_PER_BLOCK = 100
# Counting every token would add a fifth to the time, so later blocks are sampled.
_BLOCKS_COUNTED_WHOLE = 3
_LINES_PER_SAMPLE = 32


def segment(
    inputs: list[Path],
    output: Path,
    settings: SegmentSettings,
    compute: Compute,
    reuse: bool = False,
    like: Recipe | None = None,
    leave_out: Sequence[Path] = (),
) -> Recipe:
    """`like` is the recipe of an earlier `segment`, whose rules then hold for this text too.

    Folders are read without the files and folders in `leave_out`.
    """
    if output != STANDARD_STREAM:
        check_replaceable(output, settings.word_lists)
    corpus = Corpus(inputs, settings, [output, *settings.word_lists, *leave_out])
    recipes = corpus.recipes.values()
    if like:
        rules = _inherited(Rules.from_recipe(like), settings)
    else:
        configs = (recipe.settings.get("config") for recipe in recipes if recipe.stage == "convert")
        lang = settings.lang or language_of(recipes)
        rules = Rules.of(replace(settings, lang=lang), converted_with=next(configs, None))
    lists = rules.read_lists(settings)
    rules = rules.with_lists(lists)
    corpus.survey(rules.lang, compute.cores).report()
    samples = {name: cleaned(sample) for name, sample in corpus.samples.items()}
    check_language(samples, rules.lang, is_assumed=not (settings.lang or like))
    check_lists(lists, lambda entries: Tokeniser(rules).tokens_of_each(entries))
    stage = SegmentStage(rules, settings, corpus.name, watched_lists(lists))
    return run_stage(stage, corpus, output, compute, reuse)


def _inherited(rules: Rules, settings: SegmentSettings) -> Rules:
    """Refuses the options that would spell the new text's words unlike the model's."""
    contradicted = {
        f"--lang {settings.lang}": settings.lang not in (None, rules.lang),
        "--no-convert": settings.no_convert and rules.conversion,
        "--no-stopwords": settings.no_stopwords and rules.built_in_stopwords,
    }
    for option in filter(contradicted.__getitem__, contradicted):
        raise W2VError(
            f"The model's text was cut without {option}, and new text is cut the same way. "
            "Leave that out, or train a new model."
        )
    return replace(rules, raw=rules.raw or settings.raw)


class Block(NamedTuple):
    batches: list[Batch]
    number: int


@dataclass(frozen=True)
class SegmentStage:
    rules: Rules
    settings: SegmentSettings
    input_names: str
    unmatched_lists: dict[str, list[str]] = field(default_factory=dict)
    """Each process drops a list from here once it has met an entry in the text."""
    name = "segment"

    @property
    def libraries(self) -> tuple[str, ...]:
        chinese = (*OPENCC, "rjieba", self.rules.segmenter)
        return {"zh": chinese, "ko": ("kiwipiepy", "kiwipiepy-model"), "en": ()}[self.rules.lang]

    @cached_property
    def _tokeniser(self) -> Tokeniser:
        return Tokeniser(self.rules)

    def recipe_settings(self) -> dict[str, Any]:
        settings = self.settings
        return self.rules.as_dict() | {"encoding": settings.encoding, "column": settings.column}

    def blocks(self, batches: Iterable[Batch]) -> Iterator[Block]:
        for number, block in enumerate(blocks_of(batches, BATCH_BYTES[self.rules.lang])):
            yield Block(block, number)

    def transform(self, block: Block) -> Piece:
        text = lines_of(block.batches, self.rules.raw)
        if block.batches[0].made_by != "convert" and not self.settings.no_convert:
            text = self.rules.convert(text)
        text = normalise(text)
        piece = self._tokeniser.piece(text)
        for name, entries in list(self.unmatched_lists.items()):
            if any(entry in text for entry in entries):
                piece.counts[f"matched:{name}"] = 1
                del self.unmatched_lists[name]
        step = 1 if block.number < _BLOCKS_COUNTED_WHOLE else _LINES_PER_SAMPLE
        piece.counts.update(_commonest(piece.text, step))
        return piece

    def summarise(self, counts: Counter[str]) -> dict[str, Any]:
        tokens, stopwords = counts["tokens"], counts["stopwords"]
        if not tokens:
            if stopwords:
                raise W2VError(
                    f"Every word of {self.input_names} is a stopword. Try --no-stopwords."
                )
            raise W2VError(f"{self.input_names} holds no words. Name a file that does.")
        log.info(
            f"segment: {tokens:,} tokens in {counts['lines']:,} lines; removed "
            f"{stopwords:,} stopwords ({stopwords / (tokens + stopwords):.1%} of the words)."
        )
        if too_long := counts["too_long"]:
            log.warning(f"Left out {too_long:,} tokens of over {MAX_TOKEN_BYTES:,} bytes.")
        for name, entries in self.unmatched_lists.items():
            if not counts[f"matched:{name}"]:
                report_unmatched(name, entries)
        words = [key[5:] for key, _ in counts.most_common() if key.startswith("word:")]
        log.info("segment: commonest words: %s", printable(" ".join(words[:_COMMONEST_SHOWN])))
        return {key: counts[key] for key in ("lines", "tokens", "stopwords", "too_long")}


def _commonest(tokens: bytes, step: int) -> dict[str, int]:
    """Estimates of the highest counts, from one line in every `step`."""
    sample = b" ".join(tokens.split(b"\n")[::step])
    scale = len(tokens) / max(1, len(sample))
    counts = Counter(sample.split()).most_common(_COMMONEST_PER_BLOCK)
    return {f"word:{word.decode()}": round(count * scale) for word, count in counts}
