"""Two leagues for Pokémon of known level and IVs, against gohbem behind Go's `net/http`.

The gohbem server is not part of this project, and must be pinned to the first core. Its
`POST /ranks` takes evocp's JSON batch. For each row it returns the result of `QueryPvPRank` for the
species' evolution: lists of entries, keyed by `great` and `ultra`, with a level cap of 50.
"""

from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection

from ..bodies import build_json_body, select_fields
from ..checks import assert_projections, assert_true, is_within_caps
from ..context import EVOCP, Context, Row
from ..machine import SERVER_CORE, pin_to_client_core
from ..report import TableRow, format_comparison
from ..servers import Client, start_evocp
from ..simulation import IV_FIELDS, simulate_box
from ..timing import measure_medians, time_request

LEAGUES_PATH = "/predict?leagues=great,ultra"
PEER = "gohbem"
MIN_SPEEDUP = 3
# gohbem orders equal stat products by attack and rounding error; in evocp they share a rank.
RANK_TOLERANCE = 10


def compare_with_peer(context: Context) -> list[TableRow]:
    rows = simulate_box(context.scale_count(10_000))
    body = build_json_body(select_fields(rows, ["species", "cp", "level", *IV_FIELDS]))
    with ExitStack() as stack, pin_to_client_core():
        launcher = start_evocp(context.binary, context.create_directory(), SERVER_CORE)
        evocp = stack.enter_context(launcher)
        predictions = evocp.fetch_json(LEAGUES_PATH, body)
        assert_projections(predictions, rows, [is_within_caps])
        tasks = {EVOCP: partial(time_request, evocp, LEAGUES_PATH, body)}
        if context.gohbem_port:
            connection = HTTPConnection("127.0.0.1", context.gohbem_port)
            peer = Client(stack.enter_context(closing(connection)))
            check_entries(peer.fetch_json("/ranks", body), predictions)
            tasks[PEER] = partial(time_request, peer, "/ranks", body)
        seconds = measure_medians(tasks, context.get_round_count(21))
    work = f"Two leagues, {len(rows):,} known Pokémon"
    return [format_comparison(work, PEER, [*seconds.values()], MIN_SPEEDUP)]


def check_entries(results: list[Row], predictions: list[Row]) -> None:
    """Each of gohbem's entries must be one of evocp's. It omits species that stay under a cap."""
    assert_true(any(results), "gohbem returned no entries")
    for result, prediction in zip(results, predictions, strict=True):
        ranks = [
            (name, league["cp"]["low"], league["rank"]["low"])
            for evolution in prediction["evolutions"]
            for name, league in evolution["leagues"].items()
            if league["eligible"]
        ]
        for name, entries in result.items():
            for entry in entries:
                is_matched = any(
                    (league, cp) == (name, entry["cp"])
                    and abs(rank - entry["rank"]) <= RANK_TOLERANCE
                    for league, cp, rank in ranks
                )
                assert_true(is_matched, f"gohbem returned {entry} for {name}; evocp, {ranks}")
