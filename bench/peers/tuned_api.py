"""Predictions by msgspec and plain arithmetic, from the weights in the file BENCH_FIT."""

import os
from math import ceil, floor
from pathlib import Path

from msgspec import Struct
from msgspec.json import Decoder

from .asgi import build_app

MIN_CP = 10


class Pokemon(Struct, gc=False):
    species: str
    cp: int


class Evolution(Struct, gc=False, omit_defaults=True):
    species: str
    name: str
    stage: int
    candy: int
    predicted_cp: int
    low: int
    high: int
    cp_per_candy: float | None
    item: str | None = None
    condition: str | None = None
    requirements: list[dict[str, object]] | None = None


class Prediction(Struct, gc=False):
    row: int
    model: str
    species: str
    name: str
    family: str
    cp: int
    evolves_to: str
    predicted_cp: int
    low: int
    high: int
    raw: float
    coverage: float
    candy: int
    cp_per_candy: float | None
    evolutions: tuple[Evolution]
    warnings: tuple[()]


class SpeciesModel(Struct):
    intercept: float
    slope: float
    margin: float
    growth: float
    name: str
    family: str
    evolution: Evolution


class Fit(Struct):
    id: str
    species: dict[str, SpeciesModel]


FIT = Decoder(Fit).decode(Path(os.environ["BENCH_FIT"]).read_bytes())
MODELS = FIT.species
decode_one, decode_batch = Decoder(Pokemon).decode, Decoder(list[Pokemon]).decode


def predict_one(body: bytes) -> float:
    pokemon = decode_one(body)
    model = MODELS[pokemon.species]
    return model.intercept + model.slope * pokemon.cp


def predict_batch(body: bytes) -> list[Prediction]:
    """Returns evocp's full response. Avoids `min`, `max` and keyword arguments, for speed."""
    predictions, model_id = [], FIT.id
    for row, pokemon in enumerate(decode_batch(body), 1):
        species, cp = pokemon.species, pokemon.cp
        model = MODELS[species]
        raw = model.intercept + model.slope * cp
        margin = model.margin + model.growth * abs(raw)
        cp_new = floor(raw + 0.5) if raw > MIN_CP else MIN_CP
        low, high = ceil(raw - margin), floor(raw + margin)
        low = MIN_CP if low < MIN_CP else cp_new if low > cp_new else low
        high = cp_new if high < cp_new else high
        target = model.evolution
        candy, gain = target.candy, None
        if candy:
            tenths = (cp_new - cp) / candy * 10
            gain = (floor(tenths + 0.5) if tenths > 0 else ceil(tenths - 0.5)) / 10
        evolution = Evolution(
            target.species,
            target.name,
            target.stage,
            candy,
            cp_new,
            low,
            high,
            gain,
            target.item,
            target.condition,
            target.requirements,
        )
        prediction = Prediction(
            row, model_id, species, model.name, model.family, cp, target.species, cp_new, low, high,
            raw, 0.9, candy, gain, (evolution,), (),
        )  # fmt: skip
        predictions.append(prediction)
    return predictions


app = build_app({"/predict": predict_one, "/batch": predict_batch})
