#!/usr/bin/env bash
# Runs deploy/Caddyfile, unchanged, in front of two replicas, and stops one of them between requests.
# Needs Caddy 2.11, curl and iproute2. Usage: scripts/check-proxy.sh BINARY
set -euo pipefail

if [[ ${2:-} != isolated ]]; then
    # With a private network and /etc/hosts, `evocp` resolves to both replicas, as it does in compose.
    exec unshare --map-root-user --mount --net --pid --fork --kill-child --mount-proc \
        "$0" "$(realpath "${1:?specify the binary}")" isolated
fi
project=$(realpath "$(dirname "$0")/..")
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
cd "$directory"

# The proxy binds port 8080 on every address, so the replicas need another network namespace.
unshare --net sleep infinity &
replicas=$!
until [[ $(readlink /proc/self/ns/net) != "$(readlink "/proc/$replicas/ns/net")" ]]; do sleep 0.1; done
on_replicas=(nsenter --net="/proc/$replicas/ns/net")
ip link set lo up
ip link add proxy up type veth peer name replicas netns "$replicas"
ip address add 10.0.0.1/24 dev proxy
"${on_replicas[@]}" ip link set replicas up
export EVOCP_TOKEN=a-token-for-this-check
echo "127.0.0.1 localhost" >hosts
for address in 10.0.0.2 10.0.0.3; do
    echo "$address evocp" >>hosts
    "${on_replicas[@]}" ip address add "$address/24" dev replicas
    "${on_replicas[@]}" "$1" --listen "$address:8080" &
done
second_replica_pid=$!
mount --bind hosts /etc/hosts
HOME=$directory caddy run --config "$project/deploy/Caddyfile" 2> >(grep --line-buffered '"error"' >&2) &

send_request() { curl -sS --noproxy '*' --fail-with-body "$@"; }
send_predictions() {
    send_request '127.0.0.1:8080/predict?model=july&lang=[1-100]' -d '{"species":"Pidgey","cp":100}' \
        --fail-early >/dev/null
}
for address in 10.0.0.2 10.0.0.3 127.0.0.1; do
    send_request "$address:8080/health" --retry 10 --retry-connrefused --retry-delay 1 &>/dev/null
done
send_request '127.0.0.1:8080/train?preset=species&name=july' --oauth2-bearer "$EVOCP_TOKEN" \
    --data-binary "@$project/data/simulated-sample.csv" >/dev/null
send_predictions
for address in 10.0.0.2 10.0.0.3; do
    send_request "$address:8080/metrics" | grep 'requests_total.*/predict.*200'
done
for path in /metrics /%6detrics //metrics /x/../metrics; do
    [[ $(curl -s --noproxy '*' --path-as-is -o /dev/null -w '%{http_code}' "127.0.0.1:8080$path") == 404 ]]
done
kill -TERM "$second_replica_pid"
wait "$second_replica_pid"
send_predictions
echo "The metrics are private, both replicas responded, and no request failed after one had stopped."
