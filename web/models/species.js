// Names the species that the drift and the table changes give by id.

import { findSpecies } from "../core/catalog.js";

/** @param {string} id One that the tables in use lack is converted to title case. */
function formatSpecies(id) {
  const species = findSpecies(id);
  // The id of an unknown form resolves to the ordinary form.
  if (species?.id === id) return species.name;
  return id.replaceAll("-", " ").replaceAll(/\b\w/g, (letter) => letter.toUpperCase());
}

/** @param {{ species: string | null, evolves_to: string | null }} evolution */
export function formatEvolution({ species, evolves_to }) {
  return [species, evolves_to].flatMap((id) => (id ? [formatSpecies(id)] : [])).join(" → ");
}
