"""The leading eigenvalues and eigenvectors of a sparse symmetric matrix, in bounded time."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse.linalg import ArpackNoConvergence, aslinearoperator, eigsh

from .arrays import Floats

DENSE = 400  # up to this many rows, finding every eigenvalue is quickest
FINE, ROUGH = 1e-7, 1e-2  # relative tolerances
WORK = 60_000_000  # the most restarts times entries of the matrix, before settling for estimates


class Eigenpairs(NamedTuple):
    values: Floats
    vectors: Floats  # a column for each value
    exact: bool  # False where they lie too close together to tell apart, as on a long ring


def leading_eigenpairs(
    matrix: Any, count: int, rng: Generator, by_magnitude: bool = False
) -> Eigenpairs:
    """The largest eigenvalues, each as often as it is repeated, from the largest down."""
    n = matrix.shape[0]
    if not matrix.nnz:
        return Eigenpairs(np.zeros(min(count, n)), np.eye(n, min(count, n)), True)

    def size(values: Any) -> Any:
        return abs(values) if by_magnitude else values

    def leading(pairs: Any, exact: bool) -> Eigenpairs:
        values, vectors = pairs
        order = np.argsort(-size(values), kind="stable")[:count]
        return Eigenpairs(values[order], vectors[:, order], exact)

    def solve(operator: Any, wanted: int, exact: bool) -> Eigenpairs:
        lanczos = partial(eigsh, operator, wanted, which="LM" if by_magnitude else "LA", rng=rng)
        if exact:
            with suppress(ArpackNoConvergence):
                restarts = min(max(WORK // (matrix.nnz + 5 * n), 10), 500)
                return leading(lanczos(tol=FINE, maxiter=restarts), True)
        return leading(lanczos(tol=ROUGH), False)

    if n <= max(DENSE, 4 * count):
        return leading(np.linalg.eigh(matrix.toarray()), True)
    found = solve(matrix, count, True)
    # Lanczos's method sees a repeated eigenvalue, such as that of two equal cliques, only once.
    # So move those found out of the way, and look for a larger one than the last of them.
    while True:
        values, vectors, exact = found
        floor = 0.0 if by_magnitude else min(values[-1], 0.0)
        moved = aslinearoperator(vectors * (values - floor)) @ aslinearoperator(vectors.T)
        missed = solve(aslinearoperator(matrix) - moved, 1, exact)
        margin = 10 * FINE * abs(values[0]) if exact else ROUGH * abs(values[-1])
        if size(missed.values[0]) <= size(values[-1]) + margin:
            return found
        both = np.append(values, missed.values), np.hstack([vectors, missed.vectors])
        found = leading(both, missed.exact)
