"""The options of `train`. None means: chosen from the corpus, or kept from the model updated."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from w2v_cli.base.errors import W2VError
from w2v_cli.base.settings import option
from w2v_cli.finishing.settings import FinishSettings

ModelName = Literal["skipgram", "cbow", "ensemble", "glove", "fasttext"]
Loss = Literal["negative", "softmax", "hierarchical"]
Device = Literal["cpu", "cuda"]

_BY_SIZE = "Default: chosen from the corpus's size."
_BY_SCRIPT = "Default: as suits each word's script."
_LONGEST_NGRAM = 20


@dataclass(frozen=True, kw_only=True)
class TrainSettings(FinishSettings):
    model: ModelName | None = option(
        None, "The method. ensemble, the default, trains both skipgram and cbow."
    )
    loss: Loss | None = option(None, "softmax is exact, and for small corpora. Default: negative.")
    dim: int | None = option(
        None,
        "Numbers in a vector. Default: 100 for each network, so 200 for an ensemble.",
        least=1,
        most=10_000,
    )
    window: int | None = option(
        None,
        "How far the context reaches on each side. Default: 5, and 15 for glove.",
        least=1,
        most=1000,
    )
    negative: int | None = option(
        None, "Noise words for each true one. Default: 10.", least=1, most=1000
    )
    sample: float | None = option(
        None, f"Thin out words more frequent than this; 0 keeps all. {_BY_SIZE}", least=0, most=1
    )
    min_count: int | None = option(None, f"Leave out words rarer than this. {_BY_SIZE}", least=1)
    epochs: int | None = option(None, f"Passes over the text. {_BY_SIZE}", least=1, most=1_000_000)
    lr: float | None = option(None, "The first learning rate. Default: 0.05.", above=0, most=1e6)
    x_max: float | None = option(
        None,
        f"The count at which a pair has its full weight in GloVe. {_BY_SIZE}",
        least=1,
        most=1e6,
    )
    min_n: int | None = option(
        None, f"fastText's shortest n-gram. {_BY_SCRIPT}", least=1, most=_LONGEST_NGRAM
    )
    max_n: int | None = option(
        None, f"fastText's longest n-gram. {_BY_SCRIPT}", least=1, most=_LONGEST_NGRAM
    )
    buckets: int | None = option(
        None, f"Rows that fastText's n-grams are hashed to. {_BY_SIZE}", least=1, most=100_000_000
    )
    seed: int | None = option(None, "For every random choice. Default: 1.", least=0, most=2**63 - 1)
    replicates: int = option(
        0, "Further runs on resampled documents, which measure the noise. Try 5.", least=0, most=100
    )
    deterministic: bool = option(False, "The same bits for the same seed. Trains on one thread.")
    resume: bool = option(False, "Go on from the checkpoint of an interrupted run.")
    update: Path | None = option(None, "A model to go on training with this text.")
    device: Device = option("cpu", "cuda trains on an NVIDIA GPU.")
    shards: int | None = option(
        None, "With --ray: copies of the model that train apart and merge.", least=1, most=1024
    )
    encoding: str | None = option(None, "The text's encoding, such as gbk. Default: detected.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.negative is not None and self.loss not in (None, "negative"):
            raise W2VError(f"--negative has no use with --loss {self.loss}. Leave one out.")
        if self.replicates == 1:
            raise W2VError("One replicate has no spread to measure. Give --replicates 2 or more.")
        if self.replicates and self.update:
            raise W2VError(
                "--replicates resamples all of a model's text, and --update has only the new part. "
                "Leave one out, or train on all the text."
            )
        if self.min_n and self.max_n and self.min_n > self.max_n:
            raise W2VError(f"--min-n {self.min_n} must not be above --max-n {self.max_n}.")
