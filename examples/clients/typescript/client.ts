// Predicts one Pokémon and a box, reads an error and trains. `npm run generate` writes the types.
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const baseUrl = process.env.EVOCP_SERVICE_URL ?? "http://127.0.0.1:8080";
const evocp = createClient<paths>({ baseUrl });
const pidgey = { species: "Pidgey", cp: 388 };

const one = await evocp.POST("/predict", { body: pidgey });
if (one.error) throw new Error(one.error.detail);
console.log(`one: ${one.data.evolves_to} ${one.data.evolutions[0]?.high}`);

const box = await evocp.POST("/predict/batch", { body: [pidgey, { species: "Pidgeot", cp: 900 }] });
if (box.error) throw new Error(box.error.detail);
// The response is CSV text only if the request is.
for (const row of Array.isArray(box.data) ? box.data : []) {
  console.log(`row ${row.row}: ${row.error?.code ?? row.evolves_to}`);
}

const { error } = await evocp.POST("/predict", { body: { species: "Pidgy", cp: 388 } });
console.log(`error: ${error?.code} ${error?.suggestions?.[0]?.id}`);

// Simulated evolutions. Keep the token on your server, never in an app.
const data = [
  { species: "Pidgey", cp: 194, cp_new: 341 },
  { species: "Pidgey", cp: 291, cp_new: 512 },
  { species: "Pidgey", cp: 486, cp_new: 853 },
];
const model = await evocp.POST("/train", {
  headers: { authorization: `Bearer ${process.env.EVOCP_TOKEN}` },
  params: { query: { name: "example" } },
  body: { data, spec: { preset: "proportional", lambda: [0, 1] } },
});
if (model.error) throw new Error(model.error.detail);
console.log(`trained: ${model.data.name} ${model.data.rows?.used}`);
