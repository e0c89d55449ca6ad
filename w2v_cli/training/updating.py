"""`--update`: a stored model as the starting point for more training."""

from pathlib import Path

import numpy as np

from w2v_cli.arrays import word_hashes
from w2v_cli.errors import W2VError
from w2v_cli.recipe import digest_of
from w2v_cli.report import log, printable
from w2v_cli.tokens.vocabulary import Vocabulary, WordIndex
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan
from w2v_cli.vectors.model_file import read_model

_NEW_WORDS_SHOWN = 20


class EarlierModel:
    def __init__(self, path: Path) -> None:
        model = read_model(path)
        if not model.members or model.counts is None or model.rare is None:
            raise W2VError(
                f"{path} holds only vectors, without the weights that --update needs. "
                "Name the model that `w2v train` wrote."
            )
        self._members, self.recipe, self.digest = model.members, model.recipe, digest_of(path)
        words = model.words.split(b"\n")[:-1]
        self.vocabulary = Vocabulary(words, model.counts, model.rare.hashes, model.rare.counts)
        self.tokens = int(model.counts.sum() + model.rare.counts.sum())

    def hand_over(self, networks: dict[str, Network], vocabulary: Vocabulary, plan: Plan) -> int:
        """Copies the weights into the larger vocabulary's rows. Returns how many words are new."""
        rows = WordIndex(word_hashes(vocabulary.words)).find(word_hashes(self.vocabulary.words))
        for name, network in networks.items():
            network.adopt(self._members[name], rows, plan)
        new = np.delete(np.arange(len(vocabulary.words)), rows)
        shown = [printable(vocabulary.words[row].decode()) for row in new[:_NEW_WORDS_SHOWN]]
        listed = " ".join(shown + ["..."] * (len(new) > len(shown)))
        log.info("train: %s new words%s", f"{len(new):,}", f": {listed}" if listed else ".")
        return len(new)
