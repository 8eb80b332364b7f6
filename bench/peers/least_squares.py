"""Ordinary least squares: scikit-learn's defaults, and SciPy's solvers on scaled columns."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.linear_model import LinearRegression

from .ridge import Floats

Solver = Callable[[Floats, Floats, bool], Floats]
"""Takes the terms, the target and whether to fit an intercept, whose weight then comes first."""


def solve_with_sklearn(x: Floats, y: Floats, has_intercept: bool) -> Floats:
    model = LinearRegression(fit_intercept=has_intercept).fit(x, y)
    return np.asarray([model.intercept_, *model.coef_] if has_intercept else model.coef_)


def with_scaled_columns(method: Callable[[Floats, Floats], Any]) -> Solver:
    """Scales each column to about unit norm, by a power of two so that scaling is exact."""

    def solve_scaled(x: Floats, y: Floats, has_intercept: bool) -> Floats:
        design = np.column_stack([np.ones(len(y)), x]) if has_intercept else x
        scales = np.exp2(np.round(np.log2(np.linalg.norm(design, axis=0))))
        return np.asarray(method(design / scales, y) / scales)

    return solve_scaled


def solve_by_qr(x: Floats, y: Floats) -> Any:
    q, r = linalg.qr(x, mode="economic")
    return linalg.solve_triangular(r, q.T @ y)


DEFAULT_SOLVERS: dict[str, Solver] = {"scikit-learn's default": solve_with_sklearn}
TUNED_SOLVERS: dict[str, Solver] = {
    "SciPy's SVD, scaled": with_scaled_columns(lambda x, y: linalg.lstsq(x, y)[0]),
    "SciPy's pivoted QR, scaled": with_scaled_columns(
        lambda x, y: linalg.lstsq(x, y, lapack_driver="gelsy")[0]
    ),
    "SciPy's QR, scaled": with_scaled_columns(solve_by_qr),
}


def fit_weights(solver: Solver, data: Path, spec: dict[str, Any]) -> dict[str, float]:
    """Returns the weights, under evocp's term names, for a spec that has only shared terms."""
    table = np.genfromtxt(data, delimiter=",", names=True)
    terms = {
        name if power == 1 else f"{name}^{power}": table[name] ** power
        for name, degree in spec["shared"].items()
        for power in range(1, degree + 1)
    }
    x = np.column_stack(list(terms.values()))
    weights = solver(x, table[spec["target"]], spec["intercept"])
    names = ["intercept", *terms] if spec["intercept"] else list(terms)
    return dict(zip(names, weights.tolist(), strict=True))
