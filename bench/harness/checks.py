"""Assertions on responses. A measurement is reported only if its response is correct."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from .context import Row


class CheckError(Exception):
    pass


def assert_true(condition: object, message: str) -> None:
    if not condition:
        raise CheckError(message)


def assert_equal(label: str, actual: Any, expected: Any, tolerance: float = 1e-9) -> None:
    """Compares JSON values recursively. `tolerance` is relative, and applies to floats."""
    if actual == expected:
        return
    if isinstance(actual, dict) and isinstance(expected, dict):
        assert_equal(f"{label}, keys", sorted(actual), sorted(expected))
        for key in expected:
            assert_equal(f"{label}, {key}", actual[key], expected[key], tolerance)
    elif isinstance(actual, list) and isinstance(expected, list):
        assert_equal(f"{label}, length", len(actual), len(expected))
        for index, item in enumerate(actual):
            assert_equal(f"{label}, item {index}", item, expected[index], tolerance)
    else:
        are_floats = isinstance(actual, float) and isinstance(expected, float)
        is_close = are_floats and math.isclose(actual, expected, rel_tol=tolerance)
        assert_true(is_close, f"{label}: expected {expected!r}, got {actual!r}")


def assert_ranges_cover(predictions: list[Row], rows: list[Row]) -> None:
    """The formula guarantees that `low`..`high` contains the true `cp_new`."""
    assert_equal("prediction count", len(predictions), len(rows))
    for prediction, row in zip(predictions, rows, strict=True):
        if "error" in prediction or not prediction["low"] <= row["cp_new"] <= prediction["high"]:
            raise CheckError(f"the range does not cover cp_new: {row} returned {prediction}")


def assert_projections(
    predictions: list[Row], rows: list[Row], predicates: Sequence[Callable[[Row, Row], bool]]
) -> None:
    """Checks the ranges, and that each of `predicates` holds for each row and its prediction."""
    assert_ranges_cover(predictions, rows)
    for row, prediction in zip(rows, predictions, strict=True):
        for predicate in predicates:
            if not predicate(row, prediction):
                raise CheckError(f"{predicate.__name__} is false: {row} returned {prediction}")


def has_true_level(row: Row, prediction: Row) -> bool:
    level = prediction["matches"]["level"]
    return bool(level["low"] <= row["level"] <= level["high"])


def has_higher_cp(_row: Row, prediction: Row) -> bool:
    return all(e["power_up"]["cp"]["high"] >= e["high"] for e in prediction["evolutions"])


def is_within_caps(_row: Row, prediction: Row) -> bool:
    return all(
        not league["eligible"] or league["cp"]["high"] <= league["cap"]
        for evolution in prediction["evolutions"]
        for league in evolution.get("leagues", {}).values()
    )
