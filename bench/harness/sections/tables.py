"""The time and peak memory of uploading a game master."""

import gzip
import statistics

from ..bodies import Body
from ..checks import assert_equal
from ..context import Context
from ..report import format_duration, format_goal, format_size, print_table
from ..servers import start_evocp

GAME_MASTER = "game/game-master-2026-12-29.json.gz"
GOAL_SECONDS, GOAL_BYTES = 1, 150e6


def run_section(context: Context) -> None:
    reference = context.reference_directory
    if not (reference and (reference / GAME_MASTER).exists()):
        print("\nSkipped: --reference or EVOCP_TEST_REFERENCE must name a directory with game/.")
        return
    compressed = (reference / GAME_MASTER).read_bytes()
    contents = {"JSON": gzip.decompress(compressed), "gzip": compressed}
    print_table(
        "`PUT /tables` on a new process: the median time, and the highest peak memory.",
        [measure_upload(context, name, content) for name, content in contents.items()],
    )


def measure_upload(context: Context, name: str, content: bytes) -> dict[str, str]:
    durations, peaks = [], []
    for _ in range(context.get_round_count(5)):
        with start_evocp(context.binary, context.create_directory()) as server:
            response = server.send_request("/tables", Body(content, "application/json"), "PUT")
            assert_equal("source", server.fetch_json("/tables")["source"], "uploaded")
            durations.append(response.seconds)
            peaks.append(server.read_peak_bytes())
    seconds, peak_bytes = statistics.median(durations), max(peaks)
    goal = f"{format_duration(GOAL_SECONDS)} and {format_size(GOAL_BYTES)}"
    return {
        "Body": f"{name}, {format_size(len(content))}",
        "Time": format_duration(seconds),
        "Peak memory": format_size(peak_bytes),
        "Goal": format_goal(goal, seconds <= GOAL_SECONDS and peak_bytes <= GOAL_BYTES),
    }
