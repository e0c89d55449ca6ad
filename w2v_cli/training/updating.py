"""`--update`: a stored model as the starting point for more training."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from w2v_cli.arrays import word_hashes
from w2v_cli.errors import W2VError
from w2v_cli.reading import check_inputs
from w2v_cli.recipe import Input
from w2v_cli.report import log, printable
from w2v_cli.tokens.vocabulary import Vocabulary, WordIndex
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan
from w2v_cli.vectors.model_file import RareWords, read_model
from w2v_cli.workdir import WorkFolder

_NEW_WORDS_SHOWN = 20


class EarlierModel:
    def __init__(self, path: Path, folder: WorkFolder | None) -> None:
        check_inputs([path])
        self.file = model = read_model(path, folder=folder)
        if not model.members or model.counts is None:
            raise W2VError(
                f"{path} holds only vectors, without the weights that --update needs. "
                "Name the model that `w2v train` wrote."
            )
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
        trainings = (step for step in model.recipe.chain() if step.stage == "train")
        self.tokens: int = sum(step.counts["tokens"] for step in trainings)

    def history(self) -> list[Input]:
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

    def hand_over(self, networks: dict[str, Network], vocabulary: Vocabulary, plan: Plan) -> int:
        """Copies the weights into the larger vocabulary's rows. Returns how many words are new."""
        rows = WordIndex(word_hashes(vocabulary.words)).find(word_hashes(self.vocabulary.words))
        for name, network in networks.items():
            network.adopt(self.file.members[name], rows, plan)
        new = np.delete(np.arange(len(vocabulary.words)), rows)
        shown = [printable(vocabulary.words[row].decode()) for row in new[:_NEW_WORDS_SHOWN]]
        listed = " ".join(shown + ["..."] * (len(new) > len(shown)))
        log.info("train: %s new words%s", f"{len(new):,}", f": {listed}" if listed else ".")
        return len(new)


def _is_model(source: Input) -> bool:
    return source.recipe is not None and source.recipe.stage == "train"
