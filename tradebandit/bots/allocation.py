"""Long-only weights that sum to 1, from centred returns shaped (bars, symbols)."""

import numpy as np

from tradebandit.engine import Floats

NEWTON_STEPS = 100
OWN_RISK = 0.05
"""Added to each variance, as a share. With more symbols than bars, some mix may seem to have no risk."""
MOST_FACTORED = 120
"""Symbols. For more, conjugate gradients are quicker than factoring the matrix."""


def inverse_volatility(returns: Floats) -> Floats:
    return _summing_to_one(1 / np.linalg.norm(returns, axis=0))


def equal_risk(returns: Floats) -> Floats:
    """Equal contributions to risk: the minimum of x'Cx / 2 − Σ log x, by damped Newton steps (Spinu 2013)."""
    spread = np.linalg.norm(returns, axis=0)
    scaled = returns / spread
    correlation = scaled.T @ scaled
    if len(spread) >= len(returns):
        correlation[np.diag_indices(len(spread))] += OWN_RISK
    held = np.full(len(spread), np.sqrt(len(spread) / max(correlation.sum(), 1e-12)))
    for _ in range(NEWTON_STEPS):
        slope = correlation @ held - 1 / held
        change = _solved(correlation, held**-2 + 1e-14, slope)
        distance = np.sqrt(max(slope @ change, 0.0))
        held -= change / (1 + np.abs(change / held).max() if distance > 0.3 else 1)
        if distance < 1e-8:
            break
    return _summing_to_one(held / spread)


def least_variance(returns: Floats) -> Floats:
    """The minimum of |Rx|² + (Σx − 1)² over x ≥ 0 is a multiple of the weights with the least variance."""
    from scipy.optimize import nnls

    scaled = returns / np.linalg.norm(returns, axis=0).min()
    system = np.vstack([scaled, np.ones(scaled.shape[1])])
    return _summing_to_one(
        nnls(system, np.append(np.zeros(len(scaled)), 1.0), maxiter=30 * scaled.shape[1])[0]
    )


def _solved(matrix: Floats, diagonal: Floats, right: Floats) -> Floats:
    """The x for which (matrix + diag(diagonal)) x = right."""
    if len(right) <= MOST_FACTORED:
        return np.asarray(np.linalg.solve(matrix + np.diag(diagonal), right), np.float64)
    from scipy.sparse.linalg import LinearOperator, cg

    system = LinearOperator(matrix.shape, lambda x: matrix @ x + diagonal * x, dtype=float)
    scaling = LinearOperator(matrix.shape, lambda x: x / diagonal, dtype=float)
    return np.asarray(cg(system, right, rtol=1e-2, M=scaling)[0], np.float64)


def _summing_to_one(weights: Floats) -> Floats:
    return weights / weights.sum()
