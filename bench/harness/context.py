"""The options of a run, its temporary directory and its simulated data."""

import csv
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

BENCH_DIRECTORY = Path(__file__).resolve().parent.parent
ROOT_DIRECTORY = BENCH_DIRECTORY.parent
TARGET_DIRECTORY = ROOT_DIRECTORY / "target"
EVOCP = "evocp"

Row = dict[str, Any]


@dataclass(frozen=True)
class Context:
    directory: Path
    binary: Path
    has_peers: bool
    gohbem_port: int | None
    scale: float
    round_count: int | None
    reference_directory: Path | None

    def get_round_count(self, default: int) -> int:
        return self.round_count or default

    def scale_count(self, count: int, minimum: int = 2000) -> int:
        """The default `minimum` leaves enough rows to fit each of 100 species."""
        return max(minimum, round(count * self.scale))

    def create_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.directory))

    def simulate_csv(self, row_count: int) -> Path:
        path = self.directory / f"simulated-{row_count}.csv"
        if not path.exists():
            flags = [f"--rows={row_count}", "--species=100", "--seed=1"]
            with path.open("wb") as file:
                subprocess.run([self.binary, "simulate", *flags], stdout=file, check=True)
        return path


def read_rows(path: Path) -> list[Row]:
    """Returns the rows of a simulated CSV, with numbers parsed."""
    return pl.read_csv(path).to_dicts()


def read_game_table(name: str) -> list[dict[str, str]]:
    with (ROOT_DIRECTORY / "data" / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
