"""League ranks and plans, relative to the plain prediction."""

from functools import partial

from ..bodies import build_json_body, select_fields
from ..checks import assert_equal, assert_projections, assert_true, is_within_caps
from ..context import Context
from ..machine import SERVER_CORE, pin_to_client_core
from ..report import TableRow, format_duration, format_goal, format_ratio, format_size, print_table
from ..servers import Response, Server, start_evocp
from ..simulation import simulate_box
from ..timing import measure_cold_seconds, measure_medians, time_request

CANDY_PER_FAMILY = 500
PLAIN = "Prediction"
MAX_RATIOS = {"Two leagues": 5, "Plan, `strongest`": 2, "Plan, `cp_gain`": 2, "Plan, `count`": 2}


def run_section(context: Context) -> None:
    with (
        start_evocp(context.binary, context.create_directory(), SERVER_CORE) as server,
        pin_to_client_core(),
    ):
        for row_count in (100, context.scale_count(10_000, 500)):
            print_table(
                f"`game` for {row_count:,} rows of all species, on one core, from CP alone. A plan "
                f"has {CANDY_PER_FAMILY} candy for each family.",
                measure_box(context, server, row_count),
            )


def measure_box(context: Context, server: Server, row_count: int) -> list[TableRow]:
    rows = simulate_box(row_count)
    box = select_fields(rows)
    body = build_json_body(box)
    candy = {row["family"]: CANDY_PER_FAMILY for row in server.fetch_json("/predict", body)}
    cases = {PLAIN: ("/predict", body), "Two leagues": ("/predict?leagues=great,ultra", body)}
    for goal in ("strongest", "cp_gain", "count", "great"):
        plan = build_json_body({"box": box, "candy": candy, "goal": goal})
        cases[f"Plan, `{goal}`"] = ("/plan", plan)
    sizes = {}
    for name, (path, case_body) in cases.items():
        response = server.send_request(path, case_body)
        if path == "/plan":
            check_plan(response)
        else:
            assert_projections(response.parse_json(), rows, [is_within_caps])
        sizes[name] = len(response.content)
    tasks = {name: partial(time_request, server, *case) for name, case in cases.items()}
    seconds = measure_medians(tasks, context.get_round_count(11))

    def build_row(name: str) -> TableRow:
        ratio = seconds[name] / seconds[PLAIN]
        row = {
            "Case": name,
            "Time": format_duration(seconds[name]),
            "Cold": format_duration(measure_cold_seconds(context, server, *cases[name])),
            "Response": format_size(sizes[name]),
            "÷ prediction": format_ratio(ratio),
        }
        if max_ratio := MAX_RATIOS.get(name):
            row["Goal"] = format_goal(format_ratio(max_ratio), ratio <= max_ratio)
        return row

    return [build_row(name) for name in cases]


def check_plan(response: Response) -> None:
    plan = response.parse_json()
    # The rows have no gender, which some evolutions require.
    errors = [row for row in plan["errors"] if row["error"]["code"] != "missing_input"]
    assert_equal("plan errors", errors, [])
    planned_rows = [step["row"] for family in plan["families"] for step in family["steps"]]
    assert_true(planned_rows, "the plan has no steps")
    assert_equal("distinct planned rows", len(set(planned_rows)), len(planned_rows))
    assert_true(all(f["candy_left"] >= 0 for f in plan["families"]), "the plan exceeds the candy")
