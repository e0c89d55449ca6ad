"""Carrying fastText's n-grams into the space of the finished vectors."""

from dataclasses import replace

import numpy as np

from w2v_cli.base.arrays import Array, row_blocks
from w2v_cli.vectors.hashed_ngrams import NgramTable


def aligned(ngrams: NgramTable, trained: Array, finished: Array) -> NgramTable:
    """With the linear map that takes the words' trained vectors nearest to their finished ones.

    It is fitted by least squares, so it serves whatever finishing did. It has no constant term,
    since a mean of buckets must stay a mean of buckets for fastText to compute the same vectors.
    """
    scatter = np.zeros((trained.shape[1], trained.shape[1]))
    products = np.zeros((trained.shape[1], finished.shape[1]))
    for block in row_blocks(trained):
        scatter += trained[block].T @ trained[block]
        products += trained[block].T @ finished[block]
    transform = np.linalg.lstsq(scatter, products, rcond=1e-6)[0]
    return replace(ngrams, transform=transform.astype(np.float32))
