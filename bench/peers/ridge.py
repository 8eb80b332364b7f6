"""The model that every training peer fits: evocp's `full-ridge`.

Each species has an intercept, CP and CP². HP, height, weight and their squares are shared. All but
the intercepts are penalised, after division by their population standard deviation: within the
species for group terms, over all rows for the shared ones.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

LAMBDAS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
FOLD_COUNT = 5
SHARED_INPUTS = ("hp", "height", "weight")
GROUP_TERMS = ("intercept", "cp", "cp^2")
SHARED_TERMS = (*SHARED_INPUTS, *(f"{name}^2" for name in SHARED_INPUTS))

Floats = NDArray[np.float64]
Fit = dict[str, Any]


def build_fit(
    species: Iterable[str],
    lambda_index: int,
    group_weights: Floats,
    shared_weights: Floats,
    errors: dict[str, dict[str, Floats]],
) -> Fit:
    """Returns a trainer's result. `errors` is indexed by split, metric and λ."""
    weights = {
        f"{name} {term}": value
        for name, values in zip(species, group_weights.tolist(), strict=True)
        for term, value in zip(GROUP_TERMS, values, strict=True)
    }
    weights |= {
        f"shared {t}": v for t, v in zip(SHARED_TERMS, shared_weights.tolist(), strict=True)
    }
    errors_by_lambda = [
        {
            split: {k: float(v[index]) for k, v in metrics.items()}
            for split, metrics in errors.items()
        }
        for index in range(len(LAMBDAS))
    ]
    return {"lambda": LAMBDAS[lambda_index], "weights": weights, "errors": errors_by_lambda}
