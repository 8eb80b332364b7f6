#!/usr/bin/env bash
# Runs a command with EVOCP_SERVICE_URL and EVOCP_TOKEN set for a temporary target/debug/evocp.
set -euo pipefail
binary=$(realpath "$(dirname "$0")/../target/debug/evocp")

directory=$(mktemp -d)
export EVOCP_TOKEN=a-token-for-the-contract-tests
env --chdir="$directory" "$binary" --listen=127.0.0.1:0 >"$directory/log" 2>&1 &
server_pid=$!
trap 'kill "$server_pid"; wait "$server_pid"; rm -r "$directory"' EXIT
until EVOCP_SERVICE_URL=$(grep -soE 'http://127.0.0.1:[1-9][0-9]*' "$directory/log"); do
    kill -0 "$server_pid" || { cat "$directory/log"; exit 1; }
    sleep 0.1
done
export EVOCP_SERVICE_URL
"$@"
