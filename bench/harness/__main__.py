"""The command line."""

import argparse
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import machine
from .checks import CheckError
from .comparisons.inference import install_mlserver
from .context import ROOT_DIRECTORY, TARGET_DIRECTORY, Context
from .sections import accuracy, contention, observations, peers, players, requests, tables

SECTIONS = {
    "requests": requests,
    "peers": peers,
    "observations": observations,
    "contention": contention,
    "players": players,
    "tables": tables,
    "accuracy": accuracy,
}
CARGO_BUILD = ["cargo", "build", "--release", "--locked", "--target-dir", str(TARGET_DIRECTORY)]


def parse_path(text: str) -> Path:
    """Makes the path absolute, because each server runs in its own directory."""
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Benchmarks evocp and prints Markdown. Fails if a response is incorrect.",
        epilog="sections:\n" + "\n".join(f"  {n:14}{s.__doc__}" for n, s in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help="default: all")
    add("--binary", type=parse_path, help="the evocp to measure (default: build one for release)")
    add("--no-peers", action="store_true", help="measure evocp only")
    add(
        "--gohbem-port",
        type=int,
        metavar="PORT",
        help="a gohbem server on 127.0.0.1, as harness/comparisons/leagues.py specifies",
    )
    add("--scale", type=float, default=1, help="multiplies the row counts of large inputs")
    add("--rounds", type=int, help="rounds per measurement (default: set by each section)")
    add(
        "--reference",
        type=Path,
        metavar="DIRECTORY",
        default=os.environ.get("EVOCP_TEST_REFERENCE"),
        help="contains nist/certified.json and its data (default: $EVOCP_TEST_REFERENCE)",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"unknown section {unknown[0]}; expected one of {', '.join(SECTIONS)}")
    arguments.sections = arguments.sections or list(SECTIONS)
    return arguments


def build_evocp() -> Path:
    subprocess.run(CARGO_BUILD, cwd=ROOT_DIRECTORY, check=True)
    return TARGET_DIRECTORY / "release/evocp"


def main() -> None:
    arguments = parse_arguments()
    if missing := [tool for tool in ("taskset", "wrk") if not shutil.which(tool)]:
        sys.exit(f"bench/run: install {' and '.join(missing)} first")
    if len(machine.CORES) < 2:
        sys.exit("bench/run: two cores are required, one for the server and one for its client")
    binary = arguments.binary or build_evocp()
    if "peers" in arguments.sections and not arguments.no_peers:
        install_mlserver()
    os.sched_setaffinity(0, machine.CORES)
    print(machine.describe_environment())
    if arguments.scale != 1:
        print(f"\nInputs are scaled by {arguments.scale:g}; the goals apply at a scale of 1.")
    # A collection would pause timed requests, and slows the parsing of large responses.
    gc.disable()
    failed_sections = []
    # Not in /tmp, which may be a tmpfs, where fsync is free.
    TARGET_DIRECTORY.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=TARGET_DIRECTORY) as directory:
        context = Context(
            directory=Path(directory),
            binary=binary,
            has_peers=not arguments.no_peers,
            gohbem_port=arguments.gohbem_port,
            scale=arguments.scale,
            round_count=arguments.rounds,
            reference_directory=arguments.reference,
        )
        for name in arguments.sections:
            print(f"\n### {name.capitalize()}", flush=True)
            start = time.monotonic()
            try:
                SECTIONS[name].run_section(context)
            except CheckError as error:
                print(f"\n**Failed:** {error}")
                failed_sections.append(name)
            gc.collect()
            print(f"({name} took {time.monotonic() - start:.0f} s)", file=sys.stderr)
    if failed_sections:
        sys.exit(f"bench/run: incorrect responses in {', '.join(failed_sections)}")


main()
