"""Correct digits on NIST's certified least-squares problems."""

import json
import math

from peers.least_squares import DEFAULT_SOLVERS, TUNED_SOLVERS, fit_weights

from ..bodies import build_multipart_body
from ..context import EVOCP, Context
from ..report import format_goal, print_table
from ..servers import start_evocp

CERTIFIED_DIGITS = 15
GOAL_DIGITS = 12


def run_section(context: Context) -> None:
    reference = context.reference_directory
    if not (reference and (reference / "nist/certified.json").exists()):
        print("\nSkipped: --reference or EVOCP_TEST_REFERENCE must name a directory with nist/.")
        return
    solvers = DEFAULT_SOLVERS | TUNED_SOLVERS if context.has_peers else {}
    digits = {}
    with start_evocp(context.binary, context.create_directory()) as server:
        for problem in json.loads((reference / "nist/certified.json").read_text()):
            path, spec = reference / "nist" / problem["data"], problem["spec"]
            body = build_multipart_body(data=path.read_bytes(), spec=spec)
            coefficients = server.fetch_json("/train", body)["coefficients"]
            fits = {EVOCP: {weight["term"]: weight["value"] for weight in coefficients}}
            fits |= {name: fit_weights(solver, path, spec) for name, solver in solvers.items()}
            digits[path.stem] = {
                name: count_correct_digits(fit, problem["certified"]) for name, fit in fits.items()
            }
    minimums = {name: min(row[name] for row in digits.values()) for name in [EVOCP, *solvers]}
    print_table(
        "Correct digits of each fit's least accurate coefficient.",
        [
            {"Dataset": dataset} | {name: f"{count:.1f}" for name, count in row.items()}
            for dataset, row in (digits | {"**Minimum**": minimums}).items()
        ],
    )
    print(f"\n{format_goal(f'Goal of {GOAL_DIGITS} or more', minimums[EVOCP] >= GOAL_DIGITS)}.")


def count_correct_digits(weights: dict[str, float], certified: dict[str, float]) -> float:
    error = max(abs((weights.get(term, 0) - value) / value) for term, value in certified.items())
    return max(0, -math.log10(max(error, 10**-CERTIFIED_DIGITS)))
