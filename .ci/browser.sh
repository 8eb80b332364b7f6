#!/usr/bin/env bash
# Lints and type-checks the page, then drives it in Debian's Chromium and Firefox against
# target/debug/evocp. Arguments go to `playwright test`.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v chromium >/dev/null || ! command -v firefox-esr >/dev/null ||
    [[ -z $(fc-list :lang=ja) ]]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        chromium firefox-esr fontconfig fonts-inter fonts-noto-cjk
fi

# The page is type-checked against the types that openapi.yaml gives.
npm --prefix examples/clients/typescript ci --no-audit --no-fund
npm --prefix examples/clients/typescript run generate

cd tests/browser
npm ci --no-audit --no-fund
npm run check
npm test -- "$@"
