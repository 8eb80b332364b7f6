"""Calls the Open Inference Protocol with tritonclient, and compares the results with /predict.

Usage: inference.py MODEL...
"""

import os
import sys
from typing import Any

import httpx
import numpy as np
from tritonclient.http import InferenceServerClient, InferInput, InferRequestedOutput
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

BASE_URL = os.environ.get("EVOCP_SERVICE_URL", "http://127.0.0.1:8080")
COLUMNS: dict[str, Any] = {
    "species": np.array(["Pidgey", "Weedle", "妙蛙种子", "Pidgeot"], object),
    "cp": np.array([388, 200, 500, 900], np.int32),
    "hp": np.array([np.nan, 65, np.nan, np.nan]),
    "lucky": np.array([True, False, False, False]),
}
# The element that stands for a missing value in each output.
MISSING_VALUES = {"predicted_cp": 0, "evolves_to": "", "model": "", "error": ""}


def build_inputs(row_count: int, is_binary: bool) -> list[InferInput]:
    inputs = []
    for name, column in COLUMNS.items():
        # JSON has no NaN, so tritonclient cannot send a missing number in it.
        if is_binary or name != "hp":
            tensor = InferInput(name, [row_count], np_to_triton_dtype(column.dtype))
            inputs.append(tensor.set_data_from_numpy(column[:row_count], binary_data=is_binary))
    return inputs


def fetch_expected(model: str, inputs: list[InferInput], output: str) -> list[Any]:
    """Returns the column `output` of the same rows, by /predict/batch."""
    names = [tensor.name() for tensor in inputs]
    cells = zip(*(COLUMNS[name][: inputs[0].shape()[0]].tolist() for name in names), strict=True)
    box = [{n: v for n, v in zip(names, row, strict=True) if v == v} for row in cells]
    rows = httpx.post(f"{BASE_URL}/predict/batch", params={"model": model}, json=box).json()
    values = [(row | {"error": row.get("error", {}).get("detail")}).get(output) for row in rows]
    return [MISSING_VALUES.get(output, np.nan) if value is None else value for value in values]


def check_model(client: InferenceServerClient, model: str) -> None:
    assert client.is_model_ready(model)
    metadata = client.get_model_metadata(model)
    assert set(COLUMNS) <= {tensor["name"] for tensor in metadata["inputs"]}

    inputs = build_inputs(3, is_binary=True)
    result = client.infer(model, inputs)
    for name in ("predicted_cp", "low", "high"):
        np.testing.assert_equal(result.as_numpy(name), fetch_expected(model, inputs, name))
    print(f"{model}: {result.as_numpy('predicted_cp')}")

    names = [tensor["name"] for tensor in metadata["outputs"] if tensor["name"] != "warnings"]
    for is_binary in (True, False):
        inputs = build_inputs(4, is_binary)
        outputs = [InferRequestedOutput(name, binary_data=is_binary) for name in names]
        result = client.infer(model, inputs, outputs=outputs, request_compression_algorithm="gzip")
        for name in names:
            actual = [v.decode() if isinstance(v, bytes) else v for v in result.as_numpy(name)]
            np.testing.assert_equal(actual, fetch_expected(model, inputs, name))

    # Unless `error` is requested, a rejected row fails the request.
    with np.testing.assert_raises_regex(InferenceServerException, r"\[422\] Row 4"):
        client.infer(model, inputs)


with InferenceServerClient(BASE_URL.removeprefix("http://")) as triton_client:
    assert triton_client.is_server_live() and triton_client.is_server_ready()
    assert "binary_tensor_data" in triton_client.get_server_metadata()["extensions"]
    assert not triton_client.is_model_ready("absent")
    for model_name in sys.argv[1:]:
        check_model(triton_client, model_name)
