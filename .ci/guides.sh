#!/usr/bin/env bash
# Lints guides.py, and runs the guides against target/debug/evocp. Needs EVOCP_TEST_REFERENCE.
# With --update, it rewrites the output that the guides show.
set -euo pipefail
cd "$(dirname "$0")/.."

.ci/apt.sh curl jq
PATH=$(.ci/venv.sh .ci/requirements.txt)/bin:$PATH
ruff format --no-cache --config bench/pyproject.toml --check .ci/guides.py
ruff check --no-cache --config bench/pyproject.toml .ci/guides.py
mypy --strict --cache-dir target/mypy .ci/guides.py
python .ci/guides.py target/debug/evocp "$@"
