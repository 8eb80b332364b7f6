#!/usr/bin/env bash
# Usage: conda.sh NAME=VERSION... Prints the path of an environment with those conda-forge packages.
# Environments are cached by the arguments' hash. Needs micromamba.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/evocp/conda-$(sha256sum <<<"$*" | cut -c1-16)
if [[ ! -e $prefix/installed ]]; then
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    touch "$prefix/installed"
fi
echo "$prefix"
