// Renders the page's frame around the view that the address names.

import { restoreBox } from "./box/state.js";
import { renderBoxView } from "./box/view.js";
import { renderIcon, renderSelect } from "./components/controls.js";
import { renderDialog } from "./components/dialog.js";
import { renderProgressBar, renderTaskProblem } from "./components/feedback.js";
import { buildUrl, getViewName, startRouter, VIEW_NAMES } from "./core/address.js";
import { loadCatalog } from "./core/catalog.js";
import { suppressDoubleTaps } from "./core/double-tap.js";
import { bindChildren, html } from "./core/html.js";
import { getText, LANGUAGE_NAMES, language } from "./core/i18n.js";
import { ProblemError } from "./core/request.js";
import { focusElement, startRendering } from "./core/scheduler.js";
import { setLanguage } from "./core/storage.js";
import { Task } from "./core/task.js";
import { renderPredictView } from "./predict/view.js";

/** @import { ViewName } from "./core/address.js" */

/** @type {Task<typeof import("./models/view.js")>} */
const modelsModuleTask = new Task();
// A browser may cache a failed import until the page is reloaded.
modelsModuleTask.retry = () => location.reload();

/** Only operators open this view, so its code is loaded on demand. */
function renderModelsView() {
  modelsModuleTask.load([], async () => {
    const module = await import("./models/view.js").catch(() => {
      throw new ProblemError({ code: "network_error" });
    });
    // The navigation found no title to focus.
    if (document.activeElement?.closest("nav")) setTimeout(focusElement, 0, "h1");
    return module;
  });
  return modelsModuleTask.value?.renderModelsView() ?? renderTaskProblem(modelsModuleTask);
}

const VIEWS = {
  predict: { render: renderPredictView, icon: "m3 17 6-6 4 4 8-8m-6 0h6v6" },
  box: { render: renderBoxView, icon: "M4 4h6v6H4zm10 0h6v6h-6zM4 14h6v6H4zm10 0h6v6h-6z" },
  models: { render: renderModelsView, icon: "M4 4v16h16M8 16c5 0 6-9 12-10" },
};

/** @param {ViewName} name */
function renderViewLink(name) {
  // A model that is being tried applies to Predict and Box, until the user returns to Models.
  const url = buildUrl(name === "models" ? { model: "", open: "" } : { open: "" }, name);
  return html`<a href=${url} aria-current=${name === getViewName() && "page"}>
    ${renderIcon(VIEWS[name].icon)}${getText(`nav.${name}`)}
  </a>`;
}

function renderHeader() {
  const languageSelect = renderSelect({
    label: html`<span class="visually-hidden">${getText("nav.language")}</span>`,
    value: language,
    options: Object.entries(LANGUAGE_NAMES),
    onChange: (value) => {
      setLanguage(value);
      location.reload();
    },
  });
  return html`<header>
    <a class="brand" href="./"><img src="assets/icon.svg" alt="" width="28" height="28"/>evocp</a>
    <nav>${VIEW_NAMES.map(renderViewLink)}</nav>
    <div class="header-tools">${languageSelect}<a href="docs">API</a></div>
  </header>`;
}

const updateBody = bindChildren(document.body);
document.documentElement.lang = language;
suppressDoubleTaps();
startRouter();
restoreBox();
startRendering(() => {
  const viewName = getViewName();
  document.title = `${getText(`nav.${viewName}`)} · evocp`;
  loadCatalog();
  updateBody([
    renderHeader(),
    html`<main>${VIEWS[viewName].render()}</main>`,
    renderProgressBar(),
    renderDialog(),
  ]);
});
