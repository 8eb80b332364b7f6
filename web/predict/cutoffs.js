// For a species without a CP: the highest CPs at which each evolution stays within a league's cap.

import { renderTable } from "../components/controls.js";
import { renderTaskProblem, renderTaskResult } from "../components/feedback.js";
import { html } from "../core/html.js";
import { formatField, formatNumber, getText } from "../core/i18n.js";
import { sendRequest } from "../core/request.js";
import { Task } from "../core/task.js";
import { formatFormName } from "./outcomes.js";
import { renderLeagueSelect } from "./result.js";
import { getLeague } from "./state.js";

/** @import { Species } from "../types.js" */

/** @type {Task<Species>} */
const cutoffsTask = new Task();

/** @param {string} species An id or a name that the service resolves. */
export function renderCutoffs(species) {
  cutoffsTask.load([species], (signal) =>
    sendRequest(`species/${encodeURIComponent(species)}`, {
      signal,
      query: { leagues: "little,great,ultra" },
    }),
  );
  // The prediction reports an unknown name, at its field.
  if (cutoffsTask.problem?.code === "species_not_found") return false;
  return [renderTaskProblem(cutoffsTask), renderTaskResult(cutoffsTask, renderCutoffsCard)];
}

/** @param {Species} species */
function renderCutoffsCard({ evolutions }) {
  const league = getLeague();
  const headers = [formatField("evolves_to"), getText("cutoffs.safe"), getText("verdict.mayFit")];
  const rows = evolutions.map((evolution) => {
    const { safe_cp, max_cp } = evolution.leagues?.[league] ?? {};
    const cps = [safe_cp, max_cp].map((cp) => (cp ? formatNumber(cp) : "–"));
    return [formatFormName(evolution), ...cps];
  });
  return (
    rows.length > 0 &&
    html`<div class="card">
      <h2>${getText("cutoffs.title")}</h2>
      ${renderLeagueSelect()}
      ${league === "master" ? html`<p>${getText("cutoffs.noCap")}</p>` : renderTable(headers, rows)}
    </div>`
  );
}
