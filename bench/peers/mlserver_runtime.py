"""MLServer runtimes in NumPy, with their parameters in the JSON file that `uri` names."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from mlserver import MLModel
from mlserver.types import InferenceRequest, InferenceResponse, ResponseOutput
from numpy.typing import NDArray

MIN_CP = 10
Integers = NDArray[np.int64]


class Runtime(MLModel):  # type: ignore[misc]
    """The file maps each species to a row of `self.table`. Bypasses MLServer's slower codecs."""

    async def load(self) -> bool:
        rows = json.loads(Path(self.settings.parameters.uri).read_text())
        self.species_index = {species: index for index, species in enumerate(rows)}
        self.table: NDArray[Any] = np.array(list(rows.values()))
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        columns = {tensor.name: tensor.data.root for tensor in payload.inputs}
        species = np.fromiter(map(self.species_index.__getitem__, columns["species"]), np.int64)
        data = self.predict_cp(species, np.array(columns["cp"], np.int64)).tolist()
        output = ResponseOutput(name="predicted_cp", shape=[len(data)], datatype="INT64", data=data)
        return InferenceResponse(model_name=self.name, outputs=[output])

    def predict_cp(self, species: Integers, cp: Integers) -> Integers:
        raise NotImplementedError


class LinearRuntime(Runtime):
    """A row is an intercept and a slope."""

    def predict_cp(self, species: Integers, cp: Integers) -> Integers:
        raw = self.table[species, 0] + self.table[species, 1] * cp
        return np.asarray(np.maximum(np.floor(raw + 0.5), MIN_CP), np.int64)


class LookupRuntime(Runtime):
    """A row is the precomputed prediction for each CP."""

    def predict_cp(self, species: Integers, cp: Integers) -> Integers:
        return np.asarray(self.table[species, cp])
