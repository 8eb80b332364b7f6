#!/usr/bin/env bash
# Checks the image's contents without a container engine: the static binary, alone in an empty
# root, with the Dockerfile's user and variables. Needs root, curl, dnsmasq, iproute2, openssl and
# PostgreSQL. Usage: scripts/check-image.sh BINARY
set -euo pipefail
project=$(realpath "$(dirname "$0")/..")

if [[ ${2:-} != isolated ]]; then
    # In new namespaces, ports 53 and 8080 are free, and child processes exit with the script.
    exec unshare --net --pid --fork --kill-child --mount-proc sh -c 'ip link set lo up && exec "$@"' sh \
        "$project/.ci/with-postgres.sh" "$0" "${1:?specify the static binary}" isolated
fi
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
install -D "$1" "$root/usr/local/bin/evocp"
install -d -o 65532 -g 65532 "$root/data"
# Every engine adds these devices and a resolver, which is Docker's here.
install -d "$root/dev" "$root/etc"
install -d -m 1777 "$root/dev/shm"
cp -a /dev/random /dev/urandom "$root/dev"
echo "nameserver 127.0.0.11" >"$root/etc/resolv.conf"
dnsmasq --conf-file=/dev/null --no-resolv --no-hosts --pid-file= --bind-interfaces \
    --listen-address=127.0.0.11 --local=/#/ --host-record=database,other,127.0.0.1

mapfile -t variables < <(sed -n '/^ENV /,/[^\\]$/p' "$project/Dockerfile" | grep -oE '\w+=\S+')
in_image=(env -i "${variables[@]}" "$(command -v unshare)"
    --root="$root" --wd=/data --setuid=65532 --setgid=65532 evocp)
send_request() { curl -sS --noproxy '*' --fail-with-body "localhost:${port:-8080}$1" "${@:2}"; }
start_server() {
    "${in_image[@]}" serve "$@" &
    send_request /health --retry 10 --retry-connrefused --retry-delay 1 &>/dev/null
    "${in_image[@]}" healthcheck
}
stop_server() {
    kill -TERM $!
    wait $!
}
check_prediction() {
    start_server "$@"
    send_request '/predict?model=persisted' --oauth2-bearer "$("${in_image[@]}" token)" \
        -d '{"species":"Pidgey","cp":100}' >/dev/null
    stop_server
}

start_server
"${in_image[@]}" simulate --rows 500 --species 4 |
    send_request '/train?name=persisted&preset=species' --oauth2-bearer "$("${in_image[@]}" token)" --data-binary @- >/dev/null
"${in_image[@]}" copy --to sqlite://backup.db
stop_server
check_prediction
port=9090 check_prediction --database-url sqlite://backup.db --listen 0.0.0.0:9090

# Gives PostgreSQL a certificate for the name `database`. with-postgres.sh exports `cluster`.
run_as_owner openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=database \
    -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:database \
    -keyout "${cluster:?}/server.key" -out "$cluster/server.crt" 2>/dev/null
control restart
install -m 644 "$cluster/server.crt" "$root/etc/root.crt"
url="${EVOCP_TEST_POSTGRES%\?*}?sslmode=verify-full&sslrootcert=/etc/root.crt"
error=$("${in_image[@]}" copy --to "${url/127.0.0.1/other}" 2>&1) && exit 1
grep -q 'not valid for name' <<<"$error"
"${in_image[@]}" copy --to "${url/127.0.0.1/database}"
check_prediction --database-url "${url/127.0.0.1/database}"

size=$(du -sb "$root/usr" | cut -f1)
echo "SQLite, the backup, DNS and verify-full work. The image's files take $size bytes."
((size < 30000000))
