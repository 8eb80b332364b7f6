"""Markdown tables, and the formatting of their values."""

from collections.abc import Mapping, Sequence

TableRow = dict[str, str]


def print_table(caption: str, rows: Sequence[Mapping[str, str]]) -> None:
    """Each row maps a header to a cell. Omits the columns that no row has."""
    all_headers = dict.fromkeys(header for row in rows for header in row)
    headers = sorted(all_headers, key=lambda header: header == "Goal")
    lines = [headers, ["---"] * len(headers), *([row.get(h, "") for h in headers] for row in rows)]
    print(f"\n{caption}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def format_number(value: float) -> str:
    """Rounds to three significant digits."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:g}"


def format_duration(seconds: float) -> str:
    for unit, unit_seconds in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if abs(seconds) >= unit_seconds:
            return f"{format_number(seconds / unit_seconds)} {unit}"
    return f"{format_number(seconds * 1e9)} ns"


def format_size(byte_count: float) -> str:
    unit, unit_bytes = ("MB", 1e6) if byte_count >= 1e6 else ("kB", 1e3)
    return f"{format_number(byte_count / unit_bytes)} {unit}"


def format_ratio(ratio: float) -> str:
    return f"{format_number(ratio)}×"


def format_goal(goal: str, is_met: bool) -> str:
    return f"{goal}: {'met' if is_met else '**missed**'}"


def format_comparison(
    work: str, peer: str, seconds: Sequence[float], min_speedup: float | None
) -> TableRow:
    """`seconds` has evocp's time and, if the peer ran, the peer's."""
    row = {"Work": work, "evocp": format_duration(seconds[0])}
    if len(seconds) > 1:
        speedup = seconds[1] / seconds[0]
        row |= {"Peer": peer, "Peer's time": format_duration(seconds[1])}
        row["Speedup"] = format_ratio(speedup)
        if min_speedup:
            row["Goal"] = format_goal(format_ratio(min_speedup), speedup >= min_speedup)
    return row
