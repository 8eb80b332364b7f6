"""Runs the guides in docs/guides against a real service, and compares the output that they show.

Each `sh` or `python` block is run, and must print the `text` block that directly follows it, or
nothing if there is none. A guide's blocks of one language share a process, and `sh` runs first.
"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

GUIDE_DIRECTORY = Path(__file__).resolve().parent.parent / "docs/guides"
DOCUMENTED_ADDRESS = "localhost:8080"
TIMEOUT_SECONDS = 120
BLOCK_PATTERN = re.compile(
    r"^(?P<source>```(?P<language>sh|python)\n(?P<code>.*?)^```\n)"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
SEPARATOR = "--- end of block ---"
# By language: the interpreter's command, and a statement that prints SEPARATOR.
INTERPRETERS = {
    "sh": (["bash", "-euo", "pipefail", "-c"], f"echo '{SEPARATOR}'\n"),
    "python": ([sys.executable, "-c"], f"print('{SEPARATOR}')\n"),
}
# The files that the guides tell the reader to download, and their paths in EVOCP_TEST_REFERENCE.
DOWNLOADS = {
    "pokemon.csv": "lecture/pokemon.csv",
    "GAME_MASTER.json.gz": "game/game-master-2026-12-29.json.gz",
}


@contextmanager
def start_service(directory: Path, environment: dict[str, str]) -> Iterator[str]:
    """Runs evocp in `directory` on a free port, and yields its address."""
    log_path = directory / "evocp.log"
    with log_path.open("w") as log:
        service = subprocess.Popen(
            ["evocp", "--listen=127.0.0.1:0"],
            cwd=directory,
            env=environment,
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (match := re.search(r"http://(127\.0\.0\.1:\d+)\s", log_path.read_text())):
            if service.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"evocp did not start:\n{log_path.read_text()}")
            time.sleep(0.05)
        yield match[1]
    finally:
        service.terminate()
        service.wait()


def render_guide(markdown: str, binary: Path, reference_directory: Path) -> str:
    """Runs the blocks of `markdown`, and returns it with their actual output."""
    blocks = list(BLOCK_PATTERN.finditer(markdown))
    if not blocks:
        sys.exit("The guide has no `sh` or `python` block.")
    outputs: dict[str, Iterator[str]] = {}
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        (directory / "evocp").symlink_to(binary)
        for name, path in DOWNLOADS.items():
            shutil.copy(reference_directory / path, directory / name)
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("EVOCP_")
        }
        environment["PATH"] = f"{directory}:{environment['PATH']}"
        # With PORT set, evocp would open DATABASE_URL.
        environment.pop("PORT", None)

        with start_service(directory, environment) as address:
            for language, (command, print_separator) in INTERPRETERS.items():
                script = "".join(
                    block["code"].replace(DOCUMENTED_ADDRESS, address) + print_separator
                    for block in blocks
                    if block["language"] == language
                )
                stdout = subprocess.check_output(
                    [*command, script],
                    cwd=directory,
                    env=environment,
                    encoding="utf-8",
                    timeout=TIMEOUT_SECONDS,
                )
                outputs[language] = iter(stdout.split(f"{SEPARATOR}\n"))

    def render_block(block: re.Match[str]) -> str:
        lines = next(outputs[block["language"]]).splitlines()
        output = "".join(f"{line.rstrip()}\n" for line in lines)
        return block["source"] + (f"\n```text\n{output}```\n" if output else "")

    return BLOCK_PATTERN.sub(render_block, markdown)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the evocp executable")
    parser.add_argument("--update", action="store_true", help="write the actual output")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve(strict=True)
    reference_directory = Path(os.environ["EVOCP_TEST_REFERENCE"])

    differences: list[str] = []
    for path in sorted(GUIDE_DIRECTORY.glob("*.md")):
        print(f"Running {path.name}", flush=True)
        expected = path.read_text(encoding="utf-8")
        actual = render_guide(expected, binary, reference_directory)
        if arguments.update:
            path.write_text(actual, encoding="utf-8")
        else:
            differences += difflib.unified_diff(
                expected.splitlines(), actual.splitlines(), path.name, "actual", lineterm=""
            )
    if differences:
        sys.exit("\n".join(differences))


if __name__ == "__main__":
    main()
