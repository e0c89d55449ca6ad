"""Ids to weights. Nothing here knows of text, finishing or the model file."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from w2v_cli.base.arrays import Array
from w2v_cli.base.parallel import Compute
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.vocabulary import Vocabulary
from w2v_cli.training.backends import open_engine
from w2v_cli.training.checkpoint import Checkpoint, Progress
from w2v_cli.training.engine import Engine, TrainingTask
from w2v_cli.training.fasttext import fresh_subword_network
from w2v_cli.training.glove.engine import GloveEngine, fresh_glove_network
from w2v_cli.training.loop import run_epochs
from w2v_cli.training.network import Network
from w2v_cli.training.plan import Plan


@dataclass(frozen=True)
class _Fitter:
    """The code of one of `methods.METHODS`."""

    fresh_network: Callable[[Vocabulary, Plan], Network]
    open_engine: Callable[[TrainingTask, Network, Compute, EncodedCorpus, int | None], Engine]


_FITTERS = {
    "word2vec": _Fitter(lambda known, plan: Network.fresh(len(known.words), plan), open_engine),
    "glove": _Fitter(fresh_glove_network, GloveEngine),
    "fasttext": _Fitter(fresh_subword_network, open_engine),
}


def fresh_networks(vocabulary: Vocabulary, plan: Plan) -> dict[str, Network]:
    """Each member's weights before training."""
    fitter = _FITTERS[plan.method.name]
    return {member: fitter.fresh_network(vocabulary, plan) for member in plan.members}


def fit(
    networks: dict[str, Network],
    corpus: EncodedCorpus,
    plan: Plan,
    compute: Compute,
    progress: Progress,
    checkpoint: Checkpoint,
    noise_weights: Array | None = None,
    shards: int | None = None,
) -> None:
    """Trains each member in turn, and leaves its weights in `networks` without padding."""
    fitter = _FITTERS[plan.method.name]
    for member, network in networks.items():
        task = TrainingTask(member, plan, corpus.ids, corpus.vocabulary.counts, noise_weights)
        with closing(fitter.open_engine(task, network, compute, corpus, shards)) as engine:
            run_epochs(engine, progress, checkpoint)
    networks.update({name: each.without_padding(plan.dim) for name, each in networks.items()})
