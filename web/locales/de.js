// German. Written by a language model, and not reviewed by a native speaker.

import box from "./de/box.js";
import models from "./de/models.js";
import predict from "./de/predict.js";
import problems from "./de/problems.js";

/** @type {import("../types.js").Messages} */
export default {
  ...box,
  ...models,
  ...predict,
  ...problems,

  "nav.predict": "Prognose",
  "nav.box": "Box",
  "nav.models": "Modelle",
  "nav.language": "Sprache",
  "action.cancel": "Abbrechen",
  "action.close": "Schließen",
  "action.remove": "Entfernen",
  "action.retry": "Erneut versuchen",
  "action.showMore": "Mehr anzeigen (noch {count})",
  "status.loading": "Wird geladen…",
  "status.uploading": "Wird hochgeladen…",
  "status.predicting": "Wird berechnet…",
  "status.planning": "Wird geplant…",
  "status.training": "Wird trainiert…",
  "status.scoring": "Wird bewertet…",
  "status.outdated": "Vorheriges Ergebnis",

  "unit.cp": "WP",
  "field.species": "Pokémon",
  "field.form": "Form",
  "field.gender": "Geschlecht",
  "field.cp": "WP jetzt",
  "field.cp_new": "WP danach",
  "field.evolves_to": "Entwicklung",
  "field.hp": "KP",
  "field.stardust": "Sternenstaub",
  "field.stars": "Sterne",
  "field.level": "Level",
  "field.level_min": "Mindestlevel",
  "field.level_max": "Höchstlevel",
  "field.attack_iv": "Angriffs-IV",
  "field.defense_iv": "Vert.-IV",
  "field.stamina_iv": "KP-IV",
  "field.lucky": "Glücks-Pokémon",
  "field.shadow": "Crypto",
  "field.purified": "Erlöst",
  "field.purify": "Erlösen",
  "field.traded": "Getauscht",
  "field.best_buddy": "Bester Kumpel",
  "field.weight": "Gewicht",
  "field.height": "Größe",
  "field.id": "ID",
  "field.model": "Modell",
  "field.observed_at": "Datum",
  "field.reporter": "Gemeldet von",
  "gender.female": "Weiblich",
  "gender.male": "Männlich",
};
