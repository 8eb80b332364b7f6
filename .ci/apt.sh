#!/usr/bin/env bash
# Usage: apt.sh PACKAGE... Installs the Debian packages, unless all are installed already.
set -euo pipefail

if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed | grep -qx $#; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "$@"
fi
