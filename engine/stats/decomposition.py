"""A vector as a sum of known directions."""

import numpy as np
from numpy.typing import NDArray

from .spectrum import Vectors


class Decomposition:
    """Non-negative least squares with a ridge, which lets directions that are alike share a part."""

    def __init__(self, directions: Vectors, ridge: float) -> None:
        lengths = np.linalg.norm(directions.astype(np.float64), axis=1)
        basis, self._triangle = np.linalg.qr(np.vstack([directions.T, np.diag(lengths * ridge**0.5)]))
        self._basis = basis[: directions.shape[1]]
        self._to_product = (1 + ridge) * lengths**2

    def own_parts(self, vector: Vectors) -> NDArray[np.float64]:
        """The vector's dot product with each direction, less what the other directions account for; at least 0."""
        from scipy.optimize import nnls

        weights, _ = nnls(self._triangle, vector @ self._basis)
        return np.asarray(weights * self._to_product)
