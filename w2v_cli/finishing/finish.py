"""From raw weights to the vectors that queries use. docs/finishing.md gives the reasons.

1. Each member's word and context vectors are added, centred and partly whitened.
2. The members stand side by side.
3. Words move toward others that share their characters (`subword_blend`).
4. A teacher's vectors are put beside them (`teaching`).
5. PCA keeps the strongest directions, and the last number says how frequent the word is.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError
from w2v_cli.finishing.geometry import Frequencies, RowSource, mapped, strongest_subspace, whitened
from w2v_cli.finishing.ngram_transform import aligned
from w2v_cli.finishing.settings import FinishSettings
from w2v_cli.finishing.subword_blend import Spellings
from w2v_cli.finishing.teaching import taught
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model_file import Member, ModelFile

WHITENING = 0.2
# With little text to a dimension, the strongest directions are the meaning, and must stay strong.
_TOKENS_PER_DIMENSION_TO_WHITEN = 300, 5000
# For a small corpus and a large one. A teacher reads spelling too, and outweighs a small corpus.
_PULLS_BESIDE_TEACHER = 0.4, 1
# Cut to 100 numbers, half of what a teacher adds is lost; 300 add nothing to 200.
_DIMENSIONS_WITH_TEACHER = 200
# The last number, beside a unit vector, for a word never seen and for a very frequent one.
_FREQUENCY_MARKS = -0.1, 0.3
_MARKS_MIDDLE_COUNT = 50
_FEWEST_DIMENSIONS_TO_MARK = 32


def finish(model: ModelFile, settings: FinishSettings, scratch: Path, threads: int) -> ModelFile:
    """The model with new vectors, made from its members' weights, its words and their counts.

    The vectors that it had are not read. The new ones are mapped from files in `scratch`.
    """
    recipe = replace(model.recipe, settings=model.recipe.settings | settings.for_recipe())
    model = replace(model, recipe=recipe, features=None, scales=None, norms=None)
    model = replace(model, ngrams=model.ngrams and replace(model.ngrams, transform=None))
    with threadpool_limits(threads):
        if settings.plain:
            return _plain(model, settings.dim, scratch)
        return _finished(model, settings, scratch, threads)


def _plain(model: ModelFile, dim: int | None, scratch: Path) -> ModelFile:
    """The customary vectors: for GloVe the sum of both matrices, and otherwise the input."""
    vectors = {name: member.input for name, member in model.members.items()}
    if glove := model.members.get("glove"):
        vectors["glove"] = mapped(map(_summed(glove), slices(len(glove.input))), scratch / "glove")
    first = next(iter(vectors.values()))
    if dim not in (None, first.shape[1]):
        raise W2VError(
            f"--plain vectors have the {first.shape[1]} numbers that were trained. "
            f"Leave out --dim, or train again with --dim {dim}."
        )
    return _with_vectors(model, first, vectors, marked=False)


def _finished(model: ModelFile, settings: FinishSettings, scratch: Path, threads: int) -> ModelFile:
    assert model.counts is not None
    words = model.words.decode().split("\n")[:-1]
    frequencies = Frequencies(model.counts, model.recipe.tokens_trained)
    spellings = Spellings(words, frequencies) if settings.uses_chars else None
    teacher = settings.opened_teacher
    teachers = teacher.vectors(words, threads) if teacher else None
    del words

    width = next(iter(model.members.values())).input.shape[1]
    dim = _finished_dim(settings.dim, width * len(model.members), teachers)
    # The members' own vectors have the mark if, and only if, the model's do.
    marked = min(dim, width) >= _FEWEST_DIMENSIONS_TO_MARK
    steps = _Steps(frequencies, spellings, marked, scratch)
    # With --loss hierarchical, the outputs belong to the tree, and not to words.
    with_outputs = model.recipe.settings.get("loss") != "hierarchical"
    parts = {name: steps.balanced(name, each, with_outputs) for name, each in model.members.items()}
    vectors = steps.polished("joint", steps.joined(list(parts.values())), dim, teachers)
    if len(parts) > 1:
        parts = {name: steps.polished(name, part, width) for name, part in parts.items()}
    finished = _with_vectors(model, vectors, parts, marked)
    if model.ngrams:
        trained = model.members["fasttext"].input
        return replace(finished, ngrams=aligned(model.ngrams, trained, vectors))
    return replace(finished, features=spellings.features(vectors) if spellings else None)


def _finished_dim(asked: int | None, trained: int, teachers: Array | None) -> int:
    most = trained + (0 if teachers is None else teachers.shape[1])
    if asked and asked > most:
        raise W2VError(
            f"These weights give at most --dim {most}. Ask for less, or train with --dim {asked}."
        )
    return asked or min(most, max(trained, _DIMENSIONS_WITH_TEACHER))


@dataclass(frozen=True)
class _Steps:
    frequencies: Frequencies
    spellings: Spellings | None
    marked: bool
    scratch: Path

    def balanced(self, name: str, member: Member, with_outputs: bool) -> Array:
        text = self.frequencies.tokens / member.input.shape[1]
        strength = float(np.interp(text, _TOKENS_PER_DIMENSION_TO_WHITEN, (0, WHITENING)))
        rows = _summed(member) if with_outputs else member.input.__getitem__
        return whitened(rows, self.frequencies.reliability, strength, self.scratch / name)

    def joined(self, parts: list[Array]) -> Array:
        if len(parts) == 1:
            return parts[0]
        blocks = (unit(np.hstack([part[span] for part in parts])) for span in slices(len(parts[0])))
        return mapped(blocks, self.scratch / "joint")

    def polished(self, name: str, vectors: Array, dim: int, teachers: Array | None = None) -> Array:
        """Steps 3 to 5. They use up `vectors`, and take its place if the width stays."""
        if self.spellings:
            pull = 1 if teachers is None else self.frequencies.by_size(*_PULLS_BESIDE_TEACHER)
            self.spellings.blend_into(vectors, pull)
        rows: RowSource = vectors.__getitem__
        if teachers is not None:
            rows = taught(vectors, teachers, self.frequencies, self.scratch / "teacher")
        rows = self._cut(rows, dim)
        if dim != vectors.shape[1]:
            return mapped(map(rows, slices(len(vectors))), self.scratch / f"{name}.cut")
        for span in slices(len(vectors)):
            vectors[span] = rows(span)
        return vectors

    def _cut(self, rows: RowSource, dim: int) -> RowSource:
        """The strongest principal directions, and in place of the last a mark of frequency.

        Most words are rare, and their vectors are noisy, so some always land near a common word by
        luck. The marks cost such a pair about 0.08 of cosine against a pair of common words.
        """
        mean, strongest = strongest_subspace(rows, self.frequencies.reliability, dim - self.marked)
        marks = np.interp(self.frequencies.rising(_MARKS_MIDDLE_COUNT), (0, 1), _FREQUENCY_MARKS)

        def cut(block: slice) -> Array:
            directions = (rows(block) - mean) @ strongest
            return np.column_stack([unit(directions), marks[block]]) if self.marked else directions

        return cut


def _summed(member: Member) -> RowSource:
    return lambda block: member.input[block] + member.output[block]


def _with_vectors(
    model: ModelFile, vectors: Array, of_members: dict[str, Array], marked: bool
) -> ModelFile:
    """The model with these vectors. Only the members of an ensemble keep vectors of their own."""
    members = {
        name: replace(member, vectors=of_members[name] if len(of_members) > 1 else None, norms=None)
        for name, member in model.members.items()
    }
    recipe = replace(model.recipe, counts=model.recipe.counts | {"frequency_mark": marked})
    return replace(model, vectors=vectors, members=members, recipe=recipe)
