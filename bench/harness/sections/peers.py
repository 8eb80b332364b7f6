"""Predictions, league ranks and training, against tuned peers."""

from ..comparisons import inference, leagues, serving, training
from ..context import Context
from ..report import print_table


def run_section(context: Context) -> None:
    modules = (serving, inference, training, leagues)
    print_table(
        "The speedup is the peer's time divided by evocp's. Goals are minimums.",
        [row for module in modules for row in module.compare_with_peer(context)],
    )
