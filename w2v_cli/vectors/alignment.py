"""Turning one set of vectors onto another, which changes no cosine within it."""

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.vectors.matrix import Floats, unit
from w2v_cli.vectors.model_file import ModelFile

ANCHORS = 10_000
"""So many of the commonest words decide a rotation."""
_STEADY_SHARE = 0.8


def centre_of(rows: Array) -> Floats:
    """The direction that all of a model's words share, which says nothing about any one of them."""
    centre: Floats = unit(rows).mean(axis=0)
    return centre


def rotation_onto(source: Array, target: Array) -> Floats:
    """The rotation that brings the rows of `source` closest to those of `target`.

    It is fitted twice, the second time without the words that moved, which pull it their way.
    """
    a, b = (unit(unit(rows) - centre_of(rows)) for rows in (source, target))
    agreement = np.vecdot(a @ _procrustes(a, b), b)
    steady = agreement >= np.quantile(agreement, 1 - _STEADY_SHARE)
    return _procrustes(a[steady], b[steady])


def model_rotation(source: ModelFile, rows: Array, target: ModelFile, target_rows: Array) -> Floats:
    """From one model's space to another's, given their rows for the same words, commonest first.

    A mark of frequency takes no part, and stays the last number.
    """
    own, other = source.meaning_dim, target.meaning_dim
    rotation = np.zeros((source.vectors.shape[1], target.vectors.shape[1]), np.float32)
    rotation[own:, other:] = 1
    rotation[:own, :other] = rotation_onto(
        source.vectors[rows[:ANCHORS], :own], target.vectors[target_rows[:ANCHORS], :other]
    )
    return rotation


def _procrustes(a: Floats, b: Floats) -> Floats:
    """The orthogonal R that brings aR closest to b is UV, where a'b = USV."""
    u, _, v = np.linalg.svd(a.T @ b, full_matrices=False)
    rotation: Floats = u @ v
    return rotation
