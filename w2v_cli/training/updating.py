"""`--update`: a stored model learns from more text, without forgetting the text it came from.

Any engine trains the old weights on the new text alone, which fits them to that text alone. Each
row then keeps only the part of its change that the new text has earned:

    row = old + (trained - old) · k·new count / (old count + k·new count)

So a word that the new text lacks stays, and a word that only the new text has is trained in full.
The factor k makes up for training that takes a row only part of the way to what the text says.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import Array, row_blocks, word_hashes
from w2v_cli.base.parallel import Compute
from w2v_cli.base.reading import check_inputs
from w2v_cli.base.recipe import Input
from w2v_cli.base.report import log, printable
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.text.recutting import recut
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.vocabulary import Vocabulary, WordIndex
from w2v_cli.training.engine import NOISE_EXPONENT
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan
from w2v_cli.vectors.model_file import RareWords, read_trained

_NEW_WORDS_SHOWN = 20
# k. It measured better than 1 for every model, and 4 began to cost what was known.
_NEW_USE_WEIGHT = 2
# About the noise weight of 25,000 tokens of prose.
_NOISE_LENT = 10_000


class EarlierModel:
    def __init__(self, path: Path, folder: WorkFolder | None) -> None:
        check_inputs([path])
        self.file = model = read_trained(path, folder, "--update")
        assert model.counts is not None
        if model.rare is None:
            log.warning(
                "The notes of %s are not here, so the update lacks the counts of its rare words, "
                "and any stopwords or dictionary words of yours that are not in it. "
                "If you have the work folder that it was trained in, name it with --dir.",
                path,
            )
        rare = model.rare or RareWords(np.empty(0, np.uint64), np.empty(0, np.uint32))
        self.recipe, self.source = model.recipe, replace(Input.of(path), recipe=model.recipe)
        words = model.words.split(b"\n")[:-1]
        self.vocabulary = Vocabulary(words, model.counts, rare.hashes, rare.counts)
        self.tokens = model.recipe.tokens_trained

    def in_own_words(self, inputs: list[Path], scratch: Path, compute: Compute) -> list[Path]:
        """The files of tokens, with a copy in place of each that was cut into other words."""
        return [
            recut(
                path, scratch / f"recut-{number}" / path.name, self.recipe, self.file.words, compute
            )
            for number, path in enumerate(inputs)
        ]

    def inputs_with(self, texts: list[Input]) -> list[Input]:
        """The inputs of the recipe of this model's update."""
        return [*map(self._under_own_rules, texts), *self._history()]

    def _under_own_rules(self, text: Input) -> Input:
        """A model cuts text by the first rules in its recipe, so poorer ones must not get there."""
        own, its = self.recipe.find("segment"), text.recipe and text.recipe.find("segment")
        if not own or not its:
            return text
        old, new = own.settings, its.settings
        if all(old.get(key) == new.get(key) for key in ("lang", "conversion")) and all(
            {*old.get(key, ())} <= {*new.get(key, ())} for key in ("stopwords", "user_words")
        ):
            return text
        log.warning(
            "%s was not segmented as the model's own text was, so its words may differ. "
            "`w2v run TEXT --update MODEL` applies the model's language and word lists.",
            text.name,
        )
        return replace(text, recipe=None)

    def _history(self) -> list[Input]:
        """This model and those that it came from, latest first, in a flat list.

        The first training keeps the recipes of its text, and so does the latest that has any.
        """
        steps = self.recipe.chain()
        models = [self.source, *(item for step in steps for item in step.inputs if _is_model(item))]
        history, described = [], False
        for model in models:
            assert model.recipe
            texts = [item for item in model.recipe.inputs if not _is_model(item)]
            if described and model is not models[-1]:
                texts = [replace(text, recipe=None) for text in texts]
            described |= any(text.recipe for text in texts)
            history.append(replace(model, recipe=replace(model.recipe, inputs=texts)))
        return history


class Update:
    """An earlier model, set against the new text and the vocabulary of both."""

    def __init__(self, earlier: EarlierModel, corpus: EncodedCorpus, plan: Plan) -> None:
        self._earlier, self._corpus, self._plan = earlier, corpus, plan
        words = corpus.vocabulary.words
        self._rows = WordIndex(word_hashes(words)).find(word_hashes(earlier.vocabulary.words))
        self._new_rows = np.delete(np.arange(len(words)), self._rows)
        shown = [printable(words[row].decode()) for row in self._new_rows[:_NEW_WORDS_SHOWN]]
        listed = " ".join(shown + ["..."] * (len(self._new_rows) > len(shown)))
        log.info(
            "train: %s new words%s", f"{len(self._new_rows):,}", f": {listed}" if listed else "."
        )

    def noise_weights(self) -> Array:
        """The weights by which noise words (negative samples) are drawn.

        Those of the new text, as in any training. A few sentences offer nothing to contrast their
        words with, so the whole vocabulary lends a little weight.
        """
        whole = self._corpus.vocabulary.counts**NOISE_EXPONENT
        return np.asarray(self._corpus.counts**NOISE_EXPONENT + whole * (_NOISE_LENT / whole.sum()))

    def counts(self) -> dict[str, int]:
        """What the update adds to the recipe's counts."""
        lacking = {"updated_without_notes": True} if self._earlier.file.rare is None else {}
        return {"new_words": len(self._new_rows)} | lacking

    def start(self, networks: dict[str, Network]) -> None:
        """New words start at the mean row. From zero, which lies far from it, those with few uses
        would all end in one direction, as each other's neighbours."""
        for matrix, old in self._matrices(networks):
            matrix += old.mean(axis=0, dtype=np.float64).astype(np.float32)
            for block in row_blocks(old):
                matrix[self._rows[block]] = old[block]

    def merge(self, networks: dict[str, Network]) -> None:
        """Weigh what has been trained against the earlier weights."""
        new, total = self._corpus.counts, self._corpus.vocabulary.counts
        shares = (_NEW_USE_WEIGHT * new / (total - new + _NEW_USE_WEIGHT * new)).astype(np.float32)
        for matrix, old in self._matrices(networks):
            for block in row_blocks(old):
                rows = self._rows[block]
                matrix[rows] = old[block] + shares[rows, None] * (matrix[rows] - old[block])

    def _matrices(self, networks: dict[str, Network]) -> Iterator[tuple[Array, Array]]:
        """Each matrix that has a row for each word, with its earlier self."""
        for member, network in networks.items():
            old = self._earlier.file.members[member]
            yield network.inputs[:, : self._plan.dim], old.input
            # New counts make a new Huffman tree, whose nodes start afresh.
            if self._plan.loss != "hierarchical":
                yield network.outputs[:, : self._plan.dim], old.output


def _is_model(source: Input) -> bool:
    return source.recipe is not None and source.recipe.stage == "train"
