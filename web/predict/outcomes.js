// Names, groups and orders the entries of a prediction's `evolutions`.

import { formatCpRange, sortStrongestFirst } from "../components/evolution.js";

/** @import { Prediction } from "../types.js" */

/** Species id → form, where the id alone names none. The API has these names only as inputs. */
const UNNAMED_FORMS = new Map([
  ["burmy", "Plant"],
  ["wormadam", "Plant"],
  ["pumpkaboo", "Small"],
  ["gourgeist", "Small"],
]);

/** @param {{ species: string, name: string }} entry */
export function formatFormName({ species, name }) {
  return UNNAMED_FORMS.has(species) ? `${name} (${UNNAMED_FORMS.get(species)})` : name;
}

/**
 * Returns the value of the `species` input that selects the form of `entry`.
 * @param {{ species: string, name: string }} entry
 */
export function getFormInput(entry) {
  return UNNAMED_FORMS.has(entry.species) ? formatFormName(entry) : entry.species;
}

/**
 * Returns the evolutions strongest first, followed by the Pokémon as it is; the Mega forms; and, if
 * the inputs match several forms, those. The evolutions then keep the order of the forms.
 * @param {Prediction} prediction
 */
export function groupOutcomes({ evolutions }) {
  const {
    current = [],
    evolved = [],
    megas = [],
  } = Object.groupBy(evolutions, ({ mega_energy, stage }) =>
    mega_energy ? "megas" : stage === 0 ? "current" : "evolved",
  );
  return current.length > 1
    ? { outcomes: evolved, megas, openForms: current }
    : { outcomes: [...sortStrongestFirst(evolved), ...current], megas, openForms: [] };
}

/**
 * Returns the name and CP range of each outcome, or one range for all if the form is open.
 * @param {Prediction} prediction
 */
export function describeOutcomes(prediction) {
  const { outcomes, openForms } = groupOutcomes(prediction);
  if (openForms.length > 0) return [`${prediction.name} → ${formatCpRange(prediction)}`];
  return outcomes.map((outcome) => `${formatFormName(outcome)}: ${formatCpRange(outcome)}`);
}
