"""Ridge logistic regression with an offset, which scikit-learn lacks, on dense and sparse columns."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from simcluster.arrays import Array
from simcluster.matching.evidence.base import chance
from simcluster.vectors.blas import one_blas_thread

_STEPS = 40


@one_blas_thread()
def fit_logistic(
    dense: Array,
    dense_penalties: Array,
    sparse: csr_array,
    sparse_penalty: float,
    offsets: Array,
    same: Array,
) -> tuple[Array, Array]:
    """The weights of the dense columns, and of the sparse ones, which hold only ones."""
    used = np.unique(sparse.indices)
    narrow, width = sparse[:, used], dense.shape[1]
    penalties = np.append(dense_penalties, np.full(len(used), sparse_penalty))
    # Each weight is scaled by its curvature, so that few steps are enough.
    curvature = chance(offsets) * chance(-offsets) + np.float32(0.02)
    scale = (np.append(curvature @ dense**2, curvature @ narrow) + penalties) ** -0.5
    signs = np.where(same, 1, -1).astype(np.float32)

    def loss(scaled: Array) -> tuple[float, Array]:
        weights = (scaled * scale).astype(np.float32)
        margins = signs * (offsets + dense @ weights[:width] + narrow @ weights[width:])
        errors = -signs * chance(-margins)
        gradient = np.append(errors @ dense, errors @ narrow) + penalties * weights
        return -np.log(chance(margins)).sum(dtype=float) + penalties @ weights**2 / 2, gradient * scale

    found = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    weights, spread = (found.x * scale).astype(np.float32), np.zeros(sparse.shape[1], np.float32)
    spread[used] = weights[width:]
    return weights[:width], spread
