"""Matches, power-ups, leagues and plans, relative to the plain prediction."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..bodies import build_json_body, select_fields
from ..cases import Case, Cases, benchmark_sizes
from ..checks import assert_equal, assert_true
from ..context import EVOCP, Context, Row
from ..machine import SERVER_CORE, pin_to_client_core
from ..servers import Response, Server, start_binaries
from ..simulation import IV_FIELDS, simulate_box
from .batches import build_game_case
from .serving import GAME_PATH

CANDY_PER_FAMILY = 500
MAX_PLAN_ROWS = 20_000
LEAGUES_QUERY = "leagues=great,ultra"
LEAGUE_CASE = "One league, `include=current`"


def run_section(context: Context) -> None:
    with start_binaries(context, SERVER_CORE) as servers, pin_to_client_core():
        benchmark_sizes(
            context,
            "`game` on all species, on one core, from CP alone unless stated. A plan has "
            f"{CANDY_PER_FAMILY} candy for each family.",
            servers,
            partial(build_cases, servers[EVOCP]),
            [min(count, MAX_PLAN_ROWS) for count in context.list_batch_sizes()],
            is_cold_measured=True,
        )


def build_cases(server: Server, row_count: int) -> Cases:
    rows = simulate_box(row_count)
    plain, exact = build_game_case(rows, []), build_game_case(rows, ["level", *IV_FIELDS])

    def extend_case(case: Case, query: str, is_correct: Callable[[Row, Row], bool]) -> Case:
        def check_response(response: Response) -> None:
            for row, prediction in zip(rows, response.parse_json(), strict=True):
                is_valid = "error" not in prediction and is_correct(row, prediction)
                assert_true(is_valid, f"{query}: {row} returned {prediction}")

        return Case(f"{GAME_PATH}&{query}", case.body, check_response)

    box = select_fields(rows)
    predictions = server.fetch_json(GAME_PATH, plain.body)
    candy = {prediction["family"]: CANDY_PER_FAMILY for prediction in predictions}

    def build_plan_case(goal: str) -> Case:
        body = build_json_body({"box": box, "candy": candy, "goal": goal})
        return Case("/plan", body, check_plan, max_ratio=2)

    return {
        "Prediction": plain,
        "`evolves_to=strongest`": extend_case(plain, "evolves_to=strongest", has_prediction),
        "`include=matches,hp`": extend_case(plain, "include=matches,hp", has_true_level),
        "`target_level=40`": extend_case(plain, "target_level=40", has_higher_cp),
        "Two leagues": replace(extend_case(plain, LEAGUES_QUERY, is_within_caps), max_ratio=5),
        "Two leagues, level and IVs known": extend_case(exact, LEAGUES_QUERY, is_within_caps),
        **{f"Plan, `{goal}`": build_plan_case(goal) for goal in ("strongest", "cp_gain", "count")},
        LEAGUE_CASE: extend_case(plain, "leagues=great&include=current", is_within_caps),
        "Plan, `great`": replace(build_plan_case("great"), reference=LEAGUE_CASE),
    }


def has_prediction(_row: Row, prediction: Row) -> bool:
    return bool(prediction["low"] <= prediction["predicted_cp"] <= prediction["high"])


def has_true_level(row: Row, prediction: Row) -> bool:
    level = prediction["matches"]["level"]
    return bool(level["low"] <= row["level"] <= level["high"])


def has_higher_cp(_row: Row, prediction: Row) -> bool:
    return all(e["power_up"]["cp"]["high"] >= e["high"] for e in prediction["evolutions"])


def is_within_caps(_row: Row, prediction: Row) -> bool:
    return all(
        not league["eligible"] or league["cp"]["high"] <= league["cap"]
        for evolution in prediction["evolutions"]
        for league in evolution["leagues"].values()
    )


def check_plan(response: Response) -> None:
    plan = response.parse_json()
    # The rows have no gender, which some evolutions require.
    errors = [row for row in plan["errors"] if row["error"]["code"] != "missing_input"]
    assert_equal("plan errors", errors, [])
    planned_rows = [step["row"] for family in plan["families"] for step in family["steps"]]
    assert_true(planned_rows, "the plan has no steps")
    assert_equal("distinct planned rows", len(set(planned_rows)), len(planned_rows))
    assert_true(all(f["candy_left"] >= 0 for f in plan["families"]), "the plan exceeds the candy")
