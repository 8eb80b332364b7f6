#!/usr/bin/env bash
# Usage: venv.sh REQUIREMENTS_FILE. Prints the path of a Python virtual environment with those
# packages. Environments are cached by the file's hash, so checkouts share them. Needs Python 3.11+.
set -euo pipefail

hash=$({ python3 --version; cat "$1"; } | sha256sum | cut -c1-16)
venv=${XDG_CACHE_HOME:-$HOME/.cache}/evocp/venv-$hash
if [[ ! -e $venv/installed ]]; then
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$1" >&2
    touch "$venv/installed"
fi
echo "$venv"
