#!/usr/bin/env bash
# Runs a command with EVOCP_TEST_POSTGRES set to the TLS URL of a temporary PostgreSQL cluster.
# In a bash command, `control stop` and `control restart` run pg_ctl on it.
set -euo pipefail

bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
cluster=$(mktemp -d)

# PostgreSQL does not run as root.
run_as_owner() {
    if ((EUID == 0)); then
        (cd "$cluster" && runuser -u postgres -- "$@")
    else
        "$@"
    fi
}

control() {
    run_as_owner "$bin/pg_ctl" --silent -D "$cluster" -l "$cluster/log" "$@"
}
export bin cluster
export -f run_as_owner control

trap 'control stop -m immediate || true; rm -rf "$cluster"' EXIT

if ((EUID == 0)); then chown postgres "$cluster"; fi
run_as_owner "$bin/initdb" -D "$cluster" -U evocp -A trust -E UTF8 --no-locale --no-sync >/dev/null
run_as_owner openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost \
    -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost \
    -keyout "$cluster/server.key" -out "$cluster/server.crt" 2>/dev/null

# PostgreSQL cannot bind port 0, so try random ports below the ephemeral range.
for port in $(shuf -i 20000-32000 -n 5); do
    if control start -o "-h 127.0.0.1 -p $port -k $cluster -c ssl=on -c max_connections=300"; then
        EVOCP_TEST_POSTGRES="postgres://evocp@127.0.0.1:$port/postgres?sslmode=require" "$@"
        exit
    fi
done
cat "$cluster/log" >&2
exit 1
