#!/usr/bin/env bash
# Tests the service at EVOCP_SERVICE_URL against openapi.yaml, with schemathesis.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
venv=$(.ci/venv.sh .ci/requirements.txt)
mkdir -p target/schemathesis
cd target/schemathesis

"$venv/bin/schemathesis" --config-file "$root/.ci/schemathesis.toml" run "$root/openapi.yaml" \
    --url "$EVOCP_SERVICE_URL" --header "Authorization: Bearer $EVOCP_TOKEN"
