"""Simulated Pokémon with their levels and IVs, which `evocp simulate` does not write."""

import math
import random
from collections import defaultdict
from functools import cache

from .context import Row, read_game_table

STATS = ("attack", "defense", "stamina")
IV_FIELDS = tuple(f"{stat}_iv" for stat in STATS)


@cache
def simulate_box(row_count: int) -> list[Row]:
    """Samples the species with one evolution evenly, at integer levels up to 35."""
    stats = {row["id"]: [int(row[stat]) for stat in STATS] for row in read_game_table("species")}
    branches = defaultdict(list)
    for row in read_game_table("evolutions"):
        if not row["event_only"]:
            branches[row["from"]].append(row)
    species = tuple(
        name for name, rows in branches.items() if len(rows) == 1 and not rows[0]["condition"]
    )
    levels = [row for row in read_game_table("levels") if row["level"].isdigit()]
    levels = [row for row in levels if int(row["level"]) <= 35]
    rng = random.Random(1)

    def sample_row() -> Row:
        evolution, level = rng.choice(branches[rng.choice(species)]), rng.choice(levels)
        ivs = [rng.randint(0, 15) for _ in STATS]
        multiplier = float(level["multiplier"])
        cp = compute_cp(stats[evolution["from"]], ivs, multiplier)
        return {
            "species": evolution["from"],
            "cp": cp,
            "level": int(level["level"]),
            **dict(zip(IV_FIELDS, ivs, strict=True)),
            "cp_new": compute_cp(stats[evolution["to"]], ivs, multiplier),
        }

    return [sample_row() for _ in range(row_count)]


def compute_cp(stats: list[int], ivs: list[int], multiplier: float) -> int:
    attack, defense, stamina = (stat + iv for stat, iv in zip(stats, ivs, strict=True))
    cp = attack * math.sqrt(defense * stamina) * multiplier**2 / 10
    return max(10, int(cp))
