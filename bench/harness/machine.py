"""The hardware, and CPU affinity."""

import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

# The goals are stated for two cores, so a larger machine is restricted to two.
CORES = sorted(os.sched_getaffinity(0))[:2]
SERVER_CORE, CLIENT_CORE = CORES[:1], CORES[1:]
PEER_PACKAGES = ("uvicorn", "msgspec", "numpy", "polars", "scikit-learn")


@contextmanager
def pin_to_client_core() -> Iterator[None]:
    os.sched_setaffinity(0, CLIENT_CORE)
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def build_taskset_prefix(cores: list[int]) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


def describe_environment() -> str:
    cpu_model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory_gib = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = ", ".join(f"{package} {version(package)}" for package in PEER_PACKAGES)
    return (
        f"{cpu_model[1] if cpu_model else platform.machine()}, {len(CORES)} cores, "
        f"{memory_gib:.0f} GiB, Linux {platform.release()}; "
        f"load average {os.getloadavg()[0]:.1f} at the start.\n"
        f"Python {platform.python_version()}, {versions}."
    )
