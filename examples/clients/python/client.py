"""Predicts one Pokémon and a box, reads an error and trains, with openapi-python-client."""

import os
from typing import TypeVar

from evocp_client import AuthenticatedClient, Client
from evocp_client.api.models import train
from evocp_client.api.predictions import predict, predict_batch
from evocp_client.models import JsonUpload, LabelledRow, Pokemon, Problem, RowCounts, SpecRequest

T = TypeVar("T")


def unwrap_response(response: T | Problem | None) -> T:
    if response is None or isinstance(response, Problem):
        raise RuntimeError(response)
    return response


base_url = os.environ.get("EVOCP_SERVICE_URL", "http://127.0.0.1:8080")
client = Client(base_url)
pidgey = Pokemon(species="Pidgey", cp=388)

one = unwrap_response(predict.sync(client=client, body=pidgey))
print(f"one: {one.evolves_to} {one.evolutions[0].high}")

box = [pidgey, Pokemon(species="Pidgeot", cp=900)]
for row in unwrap_response(predict_batch.sync(client=client, body=box)):
    print(f"row {row.row}: {row.error.code if row.error else row.evolves_to}")

error = predict.sync(client=client, body=Pokemon(species="Pidgy", cp=388))
if isinstance(error, Problem) and error.suggestions:
    print(f"error: {error.code} {error.suggestions[0].id}")

# Simulated evolutions. Keep the token on your server, never in an app.
data = [
    LabelledRow(species="Pidgey", cp=cp, cp_new=cp_new)
    for cp, cp_new in [(194, 341), (291, 512), (486, 853)]
]
upload = JsonUpload(data=data, spec=SpecRequest(preset="proportional", lambda_=[0, 1]))
trainer = AuthenticatedClient(base_url, token=os.environ["EVOCP_TOKEN"])
model = unwrap_response(train.sync(client=trainer, body=upload, name="example"))
if isinstance(model.rows, RowCounts):
    print(f"trained: {model.name} {model.rows.used}")
