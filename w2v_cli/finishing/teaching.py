"""`--teacher`: a pretrained model's vectors beside the corpus's, trusted word by word.

Let x be a word's unit vector from the corpus and t the teacher's. A linear map, fitted on all the
other words, predicts t from x; call its unit prediction p. The taught vector is

    [ x,  weight · trust · t + 0.4 · (1 - trust) · p ]

So a word that the teacher misreads or lacks takes the place in the teacher's space that its use in
the corpus suggests: 蒙牛 stands among dairies, and not among Mongolian cattle.
"""

from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log
from w2v_cli.finishing.geometry import Frequencies, RowSource, whitened
from w2v_cli.vectors.matrix import unit

_WHITENING = 0.25
# The teacher's weight beside a small corpus and beside a large one.
_WEIGHTS = 1.7, 0.8
# From no trust to all of it: the cosine of t and p, as a share of its mean, which is about 0.3.
_AGREEMENT_TO_TRUST = 0.45, 1.0
_LEAST_MEAN_AGREEMENT = 0.05
# A word seen less often than this is too poorly known to contradict the teacher.
_COUNT_TO_DOUBT = 10
# A prediction is less sure than a reading, and so has a lower weight.
_PREDICTED = 0.4
_RIDGE = 1.0


def taught(own: Array, teachers: Array, frequencies: Frequencies, scratch: Path) -> RowSource:
    """The corpus's unit vectors with the teacher's beside them. Its zero rows are unknown words."""
    known = teachers.any(axis=1)
    if known.sum() < 2:
        raise W2VError("The teacher knows none of the model's words. Name one for its language.")
    weights = frequencies.reliability * known
    given = whitened(lambda block: teachers[block].astype("f4"), weights, _WHITENING, scratch)
    predicted = _predictor(own, given, weights)
    agreement = np.concatenate([np.vecdot(predicted(b), given[b]) for b in slices(len(own))])
    usual = max(np.average(agreement, weights=weights), _LEAST_MEAN_AGREEMENT)
    trust = known * _trust(agreement / usual, frequencies)
    weight = frequencies.by_size(*_WEIGHTS)
    log.info(
        "finish: the teacher knows %.0f%% of the words, and is trusted on %.0f%%.",
        *(100 * known.mean(), 100 * np.mean(trust > 0.5)),
    )

    def rows(block: slice) -> Array:
        share = trust[block, None]
        blend = weight * share * given[block] + _PREDICTED * (1 - share) * predicted(block)
        return unit(np.hstack([own[block], blend]))

    return rows


def _trust(agreement: Array, frequencies: Frequencies) -> Array:
    """From 0 to 1: low for the corpus's key words, and where a well-known word disagrees."""
    doubt = np.interp(agreement, _AGREEMENT_TO_TRUST, (1, 0)) * frequencies.rising(_COUNT_TO_DOUBT)
    return np.asarray((1 - doubt) * (1 - frequencies.keyness), np.float32)


def _predictor(inputs: Array, targets: Array, weights: Array) -> RowSource:
    """Unit predictions by weighted ridge regression, each as if its own row had been left out.

    Leaving a row out takes h · target from its prediction, up to a factor, for its leverage h.
    Otherwise every word of a small vocabulary would seem to agree with the teacher.
    """
    scatter = _RIDGE * np.eye(inputs.shape[1])
    products = np.zeros((inputs.shape[1], targets.shape[1]))
    for block in slices(len(inputs)):
        weighted = inputs[block].T * weights[block]
        scatter += weighted @ inputs[block]
        products += weighted @ targets[block]
    inverse = np.linalg.inv(scatter).astype(np.float32)
    coefficients = inverse @ products.astype(np.float32)

    def rows(block: slice) -> Array:
        leverages = weights[block] * np.vecdot(inputs[block] @ inverse, inputs[block])
        return unit(inputs[block] @ coefficients - leverages[:, None] * targets[block])

    return rows
