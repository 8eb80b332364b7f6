"""`full-ridge` by polars and NumPy, from sufficient statistics, batched over λ and folds."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import polars as pl

from .ridge import (
    FOLD_COUNT,
    GROUP_TERMS,
    LAMBDAS,
    SHARED_INPUTS,
    SHARED_TERMS,
    Fit,
    Floats,
    build_fit,
)

GROUP_WIDTH = len(GROUP_TERMS)
TERM_COUNT = GROUP_WIDTH + len(SHARED_TERMS)
NUMERIC_COLUMNS = ("cp", *SHARED_INPUTS, "cp_new")
SCHEMA = {"species": pl.Categorical(), **dict.fromkeys(NUMERIC_COLUMNS, pl.Float64())}
# Below this many rows, dispatching to a second thread costs more than it saves.
MIN_PARALLEL_ROWS = 300_000
THREAD_POOL = ThreadPoolExecutor(2)


class GroupedRows:
    def __init__(self, source: str | bytes) -> None:
        frame = pl.read_csv(source, schema_overrides=SCHEMA, quote_char=None)
        codes = frame["species"].to_physical().to_numpy().astype(np.uint16)
        # NumPy sorts 16-bit keys by radix.
        order = np.argsort(codes, kind="stable")
        sizes = np.bincount(codes)
        self.groups = np.split(order, np.cumsum(sizes[sizes > 0])[:-1])
        self.species = frame["species"].gather([rows[0] for rows in self.groups]).to_list()
        self.table = frame.select(NUMERIC_COLUMNS).to_numpy(order="c")
        self.map = THREAD_POOL.map if len(order) >= MIN_PARALLEL_ROWS else map

    def build_fold_blocks(self, group: int) -> list[Floats]:
        """Returns one matrix per fold of `group`, with a row per term and a last for the target."""
        numbers = self.table.take(self.groups[group], axis=0).T
        block = np.empty((TERM_COUNT + 1, numbers.shape[1]))
        block[0], block[1], block[3:6], block[9] = 1, numbers[0], numbers[1:4], numbers[4]
        np.square(block[1], out=block[2])
        np.square(block[3:6], out=block[6:9])
        boundaries = (block.shape[1] * fold // FOLD_COUNT for fold in range(FOLD_COUNT + 1))
        return [block[:, start:end] for start, end in pairwise(boundaries)]

    def compute_gram_matrices(self) -> Floats:
        """Returns an array indexed by fold, species, term and term."""

        def compute_group(group: int) -> list[Floats]:
            return [block @ block.T for block in self.build_fold_blocks(group)]

        return np.array(list(self.map(compute_group, range(len(self.groups))))).swapaxes(0, 1)


def compute_variances(gram: Floats) -> Floats:
    row_count = gram[..., 0, :1]
    return np.asarray(gram.diagonal(0, -2, -1) / row_count - (gram[..., 0, :] / row_count) ** 2)


def solve_weights(gram: Floats) -> Floats:
    """Returns weights indexed by λ, held-out fold (the last holds out none), species and term.

    The target gets a weight of -1, so that weights times a block are residuals.
    """
    total = gram.sum(0)
    training = np.concatenate([total - gram, total[None]])
    lambdas = np.reshape(LAMBDAS, (-1, 1, 1, 1))
    group_penalty = compute_variances(total)[:, :GROUP_WIDTH, None] * np.eye(GROUP_WIDTH)
    shared_penalty = np.diag(compute_variances(total.sum(0))[GROUP_WIDTH:TERM_COUNT])
    border = training[..., :GROUP_WIDTH, GROUP_WIDTH:]
    eliminated = (
        np.linalg.inv(
            training[..., :GROUP_WIDTH, :GROUP_WIDTH] + lambdas[..., None] * group_penalty
        )
        @ border
    )
    stacked = eliminated.reshape(len(LAMBDAS), FOLD_COUNT + 1, -1, border.shape[-1])
    schur = (
        training[..., GROUP_WIDTH:, GROUP_WIDTH:].sum(1)
        - border.reshape(stacked.shape[1:]).mT @ stacked
    )
    shared = np.linalg.solve(schur[..., :-1, :-1] + lambdas * shared_penalty, schur[..., :-1, -1:])
    weights = np.full((*eliminated.shape[:3], TERM_COUNT + 1), -1.0)
    weights[..., GROUP_WIDTH:TERM_COUNT] = shared.mT
    weights[..., :GROUP_WIDTH] = -(eliminated @ weights[..., GROUP_WIDTH:, None])[..., 0]
    return weights


def sum_squared_errors(weights: Floats, gram: Floats) -> Floats:
    """Returns one sum per λ."""
    squares = weights[..., None, :] @ gram @ weights[..., None]
    return np.asarray(squares.reshape(len(LAMBDAS), -1).sum(1))


def select_fit(
    rows: GroupedRows, weights: Floats, errors: dict[str, dict[str, Floats]], metric: str
) -> Fit:
    lambda_index = int(errors["validation"][metric].argmin())
    best = weights[lambda_index, -1]
    return build_fit(
        rows.species, lambda_index, best[:, :GROUP_WIDTH], best[0, GROUP_WIDTH:TERM_COUNT], errors
    )


def train_without_metrics(source: str | bytes) -> Fit:
    """Chooses λ by squared error, which needs no second pass over the rows."""
    rows = GroupedRows(source)
    gram = rows.compute_gram_matrices()
    weights = solve_weights(gram)
    rmse = np.sqrt(sum_squared_errors(weights[:, :FOLD_COUNT], gram) / len(rows.table))
    return select_fit(rows, weights, {"validation": {"rmse": rmse}}, metric="rmse")


def train_with_metrics(source: str | bytes) -> Fit:
    """Computes MAE, RMSE and R² for each λ, in training and validation, and chooses by MAE."""
    rows = GroupedRows(source)
    gram = rows.compute_gram_matrices()
    weights = solve_weights(gram)

    def sum_absolute_errors(group: int) -> Floats:
        total = np.zeros(2 * len(LAMBDAS))
        for fold, block in enumerate(rows.build_fold_blocks(group)):
            residuals = np.vstack([weights[:, -1, group], weights[:, fold, group]]) @ block
            total += np.abs(residuals, out=residuals).sum(1)
        return total

    row_count, variance = len(rows.table), compute_variances(gram.sum((0, 1)))[-1]
    absolute = np.sum(list(rows.map(sum_absolute_errors, range(len(rows.groups)))), 0).reshape(
        2, -1
    )
    squared = (
        sum_squared_errors(weights[:, -1], gram.sum(0)),
        sum_squared_errors(weights[:, :FOLD_COUNT], gram),
    )
    errors = {
        name: {
            "mae": a / row_count,
            "rmse": np.sqrt(s / row_count),
            "r2": 1 - s / row_count / variance,
        }
        for name, a, s in zip(("train", "validation"), absolute, squared, strict=True)
    }
    return select_fit(rows, weights, errors, metric="mae")
