#!/usr/bin/env bash
# Fuzzes one target for a duration: fuzz/run.sh reader|numbers|specs|names|models|game_master [SECONDS]
# Needs `cargo install cargo-fuzz`. Sanitizers need a nightly compiler, so none is used.
set -euo pipefail
cd "$(dirname "$0")"
target=${1:?name a target}

# Each line of a target's seeds is one input, with backslash escapes.
mkdir -p "corpus/$target"
count=0
while IFS= read -r seed; do
    count=$((count + 1))
    printf '%b' "$seed" >"corpus/$target/seed-$count"
done <"seeds/$target.txt"

# A model's document and a game master are longer than the other inputs.
max_length=2048
if [[ $target == models || $target == game_master ]]; then max_length=16384; fi

# Use the service's dependency versions.
cp -u ../Cargo.lock .
cargo fuzz run --sanitizer none --codegen-units 16 "$target" -- \
    -max_total_time="${2:-600}" -max_len="$max_length" -timeout=10 -print_final_stats=1
