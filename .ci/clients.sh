#!/usr/bin/env bash
# Generates clients from openapi.yaml, and runs the examples against EVOCP_SERVICE_URL.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD

.ci/apt.sh libgoogle-gson-java
kotlin_prefix=$(.ci/conda.sh kotlin=2.3.20)
PATH=$(.ci/venv.sh .ci/requirements.txt)/bin:$kotlin_prefix/libexec/kotlin/bin:$kotlin_prefix/bin:$PATH
cd examples/clients

check_output() { "$@" | diff expected-output.txt -; }

echo "TypeScript"
npm --prefix typescript --silent ci --no-audit --no-fund
npm --prefix typescript --silent run generate
npm --prefix typescript --silent run check
check_output node typescript/client.ts

echo "Python"
rm -rf generated python/evocp_client
mkdir generated
openapi-python-client generate --path "$root/openapi.yaml" --meta none \
    --output-path python/evocp_client >generated/python.log 2>&1
(cd python && ruff format --check ./*.py && ruff check ./*.py && mypy .)
check_output python python/client.py

echo "tritonclient"
"$root/target/debug/evocp" simulate --rows 400 | curl --silent --show-error --fail --output /dev/null \
    --oauth2-bearer "$EVOCP_TOKEN" --header "Content-Type: text/csv" --data-binary @- \
    "$EVOCP_SERVICE_URL/train?preset=species&name=simulated"
python python/inference.py game simulated

# Usage: check_operations GENERATOR PROPERTIES SIGNATURE... A signature is a regular expression.
check_operations() {
    openapi-generator-cli generate --input-spec "$root/openapi.yaml" --generator-name "$1" \
        --additional-properties "$2" --output "generated/$1" >"generated/$1.log"
    for signature in "${@:3}"; do
        grep -rqE "$signature" "generated/$1" || { echo "The $1 client lacks $signature"; exit 1; }
    done
}

# These three clients need libraries that Debian and conda-forge lack, so only their signatures are
# checked, and Kotlin's models run.
echo "Swift, Dart and Kotlin"
check_operations swift6 projectName=Evocp \
    'func predict\(pokemon: Pokemon,.* -> Prediction ' \
    'func predictBatch\(pokemon: \[Pokemon\],.* -> \[BatchRow\] ' \
    'func train\(jsonUpload: JsonUpload,.* -> ModelView ' \
    'struct Problem:'
check_operations dart pubName=evocp \
    'Future<Prediction\?> predict\(Pokemon ' \
    'Future<List<BatchRow>\?> predictBatch\(List<Pokemon> ' \
    'Future<ModelView\?> train\(JsonUpload ' \
    'class Problem '
check_operations kotlin serializationLibrary=gson,dateLibrary=string \
    'fun predict\(pokemon: Pokemon,.* : Prediction ' \
    'fun predictBatch\(pokemon: .*List<Pokemon>,.* : .*List<BatchRow> ' \
    'fun train\(jsonUpload: JsonUpload,.* : ModelView '
gson=/usr/share/java/gson.jar
kotlinc -nowarn -classpath $gson -d generated/client.jar kotlin/Client.kt \
    generated/kotlin/src/main/kotlin/org/openapitools/client/models
check_output kotlin -classpath "$gson:generated/client.jar" ClientKt
