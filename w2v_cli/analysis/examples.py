"""`examples`: the sentences in which a model's corpus uses a word.

The text is read once, a block at a time. A pattern finds the places where the word may be written,
and the model's tokeniser has the last say on each. Blocks take turns in an order that spreads them
evenly, so that most blocks cannot improve on what has been found, and are not searched at all.
"""

import os
import random
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import compress, groupby, islice
from pathlib import Path
from typing import NamedTuple

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import AnyPath, Paths, as_paths
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log, printable
from w2v_cli.base.settings import check_positive
from w2v_cli.base.table_writer import write_table
from w2v_cli.base.workdir import folders_near
from w2v_cli.corpus.documents import Batch, Corpus
from w2v_cli.corpus.settings import ReadSettings
from w2v_cli.corpus.sifting import SiftedBlock, blocks_holding, can_sift
from w2v_cli.corpus.sources import Sources, named_sources, own_sources
from w2v_cli.text.cleaning import lines_of
from w2v_cli.text.corpus_rules import CorpusRules
from w2v_cli.text.model_phrases import ModelPhrases
from w2v_cli.text.rules import Rules
from w2v_cli.text.written_forms import WrittenForms
from w2v_cli.vectors.model import Model

_GOLDEN_RATIO = 0.6180339887498949
# A full stop ends a sentence before a capital or Korean, but not in "Dr. Li" or "J. S. Bach".
_SENTENCE_END = re.compile(
    r"(?:[。！？]|[!?](?![!-~])"
    r"""|(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bMrs)\.(?=["'”’)]* [^a-z0-9]))"""
    r"""[。！？!?"'”’」』）)]*+|\n"""
)
# In characters on each side of the word: how far a sentence is followed, and how much is shown.
_REACH, _SHOWN, _SHOWN_LATIN = 400, 70, 160
_MOST_CHECKED_AT_ONCE = 256
_ANCHOR_REACHES = (12, 3, 0)

Cut = Callable[[list[str]], list[list[str]]]


class Example(NamedTuple):
    """A sentence, in which the word is `text[start:end]`."""

    text: str
    file: str
    place: int
    """The line of a text or CSV file, the row of a sheet, or the number of a record."""
    start: int
    end: int

    @property
    def parts(self) -> tuple[str, str, str]:
        """What comes before the word, the word, and what comes after it."""
        return self.text[: self.start], self.text[self.start : self.end], self.text[self.end :]


class FoundExamples(NamedTuple):
    examples: list[Example]
    sources: Sources


def examples(
    model: Model,
    word: str,
    files: Paths = (),
    *,
    topn: int = 10,
    output: AnyPath | None = None,
    column: str | Sequence[str] = (),
    encoding: str | None = None,
    raw: bool = False,
) -> list[Example]:
    """Up to `topn` different sentences with `word`, from all over the model's corpus or `files`.

    With `output`, they are also saved as a table.
    """
    columns = (column,) if isinstance(column, str) else tuple(column)
    settings = ReadSettings(column=columns, encoding=encoding, raw=raw)
    found, sources = find_examples(model, word, as_paths(files), topn, settings)
    for trouble in sources.troubles:
        log.warning("%s", printable(trouble))
    if output is not None:
        _save(Path(output), word, found, [text.corpus for text in sources.texts], model.path)
    return found


def _save(path: Path, word: str, found: list[Example], corpora: list[Corpus], model: Path) -> None:
    """Writes the sentences as a table.

    A table is passed on, so it leaves out the folders above an input with an absolute path.
    """
    above = [one.parent for corpus in corpora for one in corpus.named if one.is_absolute()]
    prefix = ""
    with suppress(ValueError):  # There are none, or they are on several drives.
        prefix = os.path.commonpath(above).rstrip(os.sep) + os.sep
    rows = [(word, one.text, one.file.removeprefix(prefix), one.place) for one in found]
    inputs = [model, *(file for corpus in corpora for file in corpus.files)]
    write_table(path, ["word", "text", "file", "place"], rows, Recipe("examples"), inputs)


def find_examples(
    model: Model, word: str, files: list[Path], topn: int, settings: ReadSettings
) -> FoundExamples:
    check_positive("--topn", topn)
    rules = CorpusRules.from_recipe(model.recipe).rules
    spelling, tokens = _spelling_and_tokens(model, word, rules)
    sources = _sources_of(model, files, settings)
    forms, sample = WrittenForms(spelling, rules), _Sample(topn)
    phrases = ModelPhrases.of(model.recipe, model.file.words)
    for text in sources.texts:
        notes = text.corpus.survey(rules.lang)
        if text.step is None:
            notes.report()
        cut = partial(_as_given, phrases) if text.is_tokens else model.tokenize
        _Search(tokens, forms, cut, text.corpus, text.group).add_to(sample)
    return FoundExamples(sample.in_order(), sources)


def _spelling_and_tokens(model: Model, word: str, rules: Rules) -> tuple[str, list[str]]:
    """How the corpus spells the word, and its tokens.

    A word needs no vector: it may be too rare, or split as a dictionary's 不好吃 is.
    """
    absence = model.why_missing(word)
    if absence is None:
        token = model.entry(word).word
        return token, [token]
    if absence.reason == "stopword" or not (tokens := model.tokenize(word)):
        raise W2VError(str(absence))
    is_split = absence.reason == "split" or len(tokens) > 1
    return rules.tokens_for([word])[0] if is_split else tokens[0], tokens


def _sources_of(model: Model, files: list[Path], settings: ReadSettings) -> Sources:
    if files:
        return named_sources(model.recipe, files, settings)
    if settings != ReadSettings():
        raise W2VError("--column, --encoding and --raw are for files that you name. Name one.")
    sources = own_sources(model.recipe, folders_near(model.path, model.folder))
    if not sources.texts:
        why = " ".join(dict.fromkeys(sources.troubles)) or "The model was not made from text here."
        raise W2VError(
            f"{why} A model holds no sentences, so give its text as FILE, "
            "or its work folder with --dir."
        )
    return sources


def _as_given(phrases: ModelPhrases, lines: list[str]) -> list[list[str]]:
    """The tokens of text that was cut elsewhere."""
    text = unicodedata.normalize("NFC", "\n".join(" ".join(line.split()) for line in lines))
    return [line.split() for line in phrases.join(text).split("\n")]


class _Sample:
    """The `size` different sentences of lowest rank, drawn from blocks in proportion to length.

    A block's n-th sentence has the rank (n + lot) / length. The lots are the multiples of the
    golden ratio, less their whole part, of which the lowest few are evenly spaced.
    """

    def __init__(self, size: int) -> None:
        self._size, self._blocks = size, 0
        self._best: dict[str, tuple[float, int, Example]] = {}
        self._bar = float("inf")

    def offer(self, blocks: Sequence[tuple[int, Iterator[Example]]]) -> None:
        """The next few, each after its length. The best go first, so the rest may be spared."""
        numbered = list(enumerate(blocks, self._blocks + 1))
        self._blocks += len(blocks)
        for number, (length, block) in sorted(numbered, key=lambda item: _lot(item[0])):
            self._take(block, number, 1 / max(1, length))

    def _take(self, block: Iterator[Example], number: int, step: float) -> None:
        rank = _lot(number) * step
        while rank < self._bar and (example := next(block, None)):
            if example.text in self._best:
                continue
            self._best[example.text] = rank, number, example
            if len(self._best) > self._size:
                del self._best[max(self._best.values())[2].text]
            if len(self._best) == self._size:
                self._bar = max(self._best.values())[0]
            rank += step

    def in_order(self) -> list[Example]:
        chosen = sorted(self._best.values(), key=lambda item: (item[1], item[2].place))
        return [example for *_, example in chosen]


def _lot(number: int) -> float:
    return number * _GOLDEN_RATIO % 1


class _Hit(NamedTuple):
    """Where a word may be, and the bounds of its sentence."""

    start: int
    end: int
    first: int
    last: int


@dataclass(frozen=True)
class _Search:
    tokens: list[str]
    forms: WrittenForms
    cut: Cut
    corpus: Corpus
    group: str | None

    def add_to(self, sample: _Sample) -> None:
        corpus = self.corpus
        files = [
            path for path in corpus.files if corpus.folders.get(str(path)) in (None, self.group)
        ]
        for sifted, paths in groupby(files, partial(can_sift, corpus)):
            if sifted:
                blocks = (blocks_holding(corpus, path, self.forms.spellings) for path in paths)
                sample.offer(
                    [(one.size, self._examples_in(one)) for each in blocks for one in each]
                )
                continue
            with closing(corpus.read(list(paths))) as batches:
                for batch in map(self._in_group, batches):
                    length = len("".join(batch.texts).encode(errors="ignore"))
                    sample.offer([(length, self._examples_in(batch))])

    def _in_group(self, batch: Batch) -> Batch:
        if self.group is None:
            return batch
        kept = [group == self.group for group in batch.groups]
        return batch._replace(
            places=list(compress(batch.places, kept)), texts=list(compress(batch.texts, kept))
        )

    def _examples_in(self, block: Batch | SiftedBlock) -> Iterator[Example]:
        """The block's sentences in a fixed, random order.

        Nothing is done until one is asked for.
        """
        batch = block.read() if isinstance(block, SiftedBlock) else block
        written, patterns = "\n".join(batch.texts), self.forms.patterns
        if not any(pattern.search(written) for pattern in patterns):
            return
        text = lines_of([batch], self.corpus.settings.raw)
        spans = [found.span() for pattern in patterns for found in pattern.finditer(text)]
        random.Random(0).shuffle(spans)
        hits = (_in_sentence(text, *span) for span in spans)
        count = 1
        while some := list(islice(hits, count)):
            count = min(2 * count, _MOST_CHECKED_AT_ONCE)
            sentences = self.cut([text[hit.first : hit.last] for hit in some])
            for hit, tokens in zip(some, sentences, strict=True):
                if self._count(tokens) and self._is_token(text, hit):
                    yield _example(text, hit, batch)

    def _is_token(self, text: str, hit: _Hit) -> bool:
        """Whether its line has the token less often without this match, of perhaps several."""
        before = text[max(0, hit.first - _REACH) : hit.start].rpartition("\n")[2]
        after = text[hit.end : hit.last + _REACH].partition("\n")[0]
        whole, without = self.cut(
            [before + text[hit.start : hit.end] + after, f"{before} 〇 {after}"]
        )
        return self._count(whole) > self._count(without)

    def _count(self, tokens: list[str]) -> int:
        """How often the word's tokens stand in a row. Each has a space of its own on both sides."""
        return f" {'  '.join(tokens)} ".count(f" {'  '.join(self.tokens)} ")


def _in_sentence(text: str, start: int, end: int) -> _Hit:
    first = max(0, start - _REACH, text.rfind("\n", 0, start) + 1)
    for found in _SENTENCE_END.finditer(text, first, start + 1):
        if found.end() <= start:
            first = found.end()
    ending = _SENTENCE_END.search(text, end, end + _REACH)
    return _Hit(start, end, first, ending.end() if ending else min(len(text), end + _REACH))


def _example(text: str, hit: _Hit, batch: Batch) -> Example:
    before, after = text[hit.first : hit.start].lstrip(), text[hit.end : hit.last].rstrip()
    word = text[hit.start : hit.end]
    shown = _SHOWN_LATIN if len((before + after).encode()) < 1.5 * len(before + after) else _SHOWN
    before = before if len(before) <= shown else "…" + before[-shown:]
    after = after if len(after) <= shown else after[:shown] + "…"
    place = _place_of(text, hit, batch)
    return Example(before + word + after, batch.file, place, len(before), len(before + word))


def _place_of(text: str, hit: _Hit, batch: Batch) -> int:
    """The hit's row or line in the source, which may have more lines than the clean `text`."""
    if batch.are_rows:
        return batch.places[text.count("\n", 0, hit.start)]
    [written], [first_line] = batch.texts, batch.places
    if written.count("\n") == text.count("\n"):
        return first_line + text.count("\n", 0, hit.start)
    guess = hit.start * len(written) // len(text)
    for reach in _ANCHOR_REACHES:
        before, rest = (
            text[max(0, hit.start - reach) : hit.start],
            text[hit.start : hit.end + reach],
        )
        anchor = f"{_loosely(before)}({_loosely(rest)})"
        if starts := [found.start(1) for found in re.finditer(anchor, written)]:
            guess = min(starts, key=lambda start: abs(start - guess))
            break
    return first_line + written.count("\n", 0, guess)


def _loosely(text: str) -> str:
    """A pattern for `text` with any spaces, hyphens and tags between its characters."""
    kept = re.findall(r"[^\s-]", text)
    return "".join(re.escape(one) + r"(?:[\s-]|<[^<>]*>)*+" for one in kept)
