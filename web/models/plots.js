// A model's plots. Each is its own request, so a failure affects only that plot.

import { renderButton } from "../components/controls.js";
import { closeDialog, openDialog } from "../components/dialog.js";
import { renderTaskProblem } from "../components/feedback.js";
import { html } from "../core/html.js";
import { findText, getText } from "../core/i18n.js";
import { Task } from "../core/task.js";
import { sendAuthorizedRequest } from "./auth.js";

/** @import { ModelView } from "../types.js" */

/** @type {Map<string, Task<string>>} Plot name → its object URL, for the model `cachedModelId`. */
const plotTasks = new Map();
let cachedModelId = "";

function clearPlots() {
  for (const task of plotTasks.values()) {
    URL.revokeObjectURL(task.value ?? "");
    task.reset();
  }
  plotTasks.clear();
}

/**
 * @param {string} caption
 * @param {string} url
 */
function enlargePlot(caption, url) {
  const renderBody = () => [
    html`<div class="plot-viewport" tabindex="0" role="group" aria-label=${caption}>
      <img class="plot" src=${url} alt=${caption}/>
    </div>`,
    html`<p class="actions">${renderButton(getText("action.close"), closeDialog)}</p>`,
  ];
  openDialog({ title: caption, renderBody, isWide: true });
}

/**
 * @param {string} modelId
 * @param {string} name
 */
function renderPlot(modelId, name) {
  const task = plotTasks.get(name) ?? new Task();
  plotTasks.set(name, task);
  // An `img` element cannot send the token.
  task.load([], async (signal) => {
    const path = `models/${modelId}/plots/${name}.svg`;
    return URL.createObjectURL(await sendAuthorizedRequest(path, { signal, responseType: "blob" }));
  });
  const caption = findText([`plot.${name}`]) ?? name;
  const url = task.value;
  const enlarge = () => url && enlargePlot(caption, url);
  return html`<figure>
    <figcaption class="heading">
      ${caption}${url && renderButton(getText("plot.enlarge"), enlarge, "quiet")}
    </figcaption>
    ${url && html`<img class="plot" src=${url} alt=${caption} onclick=${enlarge}/>`}
    ${renderTaskProblem(task)}
  </figure>`;
}

/** @param {ModelView} model */
export function renderPlots({ id, plots }) {
  if (id !== cachedModelId) clearPlots();
  cachedModelId = id;
  if (plots.length === 0) return false;
  return html`<section class="card">
    <h2>${getText("plot.title")}</h2>
    <div class="plots">${plots.map((name) => renderPlot(id, name))}</div>
  </section>`;
}
