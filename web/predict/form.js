// The form of the Predict view, with the prediction's problem beside the field that it is about.

import {
  isSectionOpen,
  renderButton,
  renderSection,
  renderSelect,
  renderTextField,
  renderToggle,
  setSectionOpen,
} from "../components/controls.js";
import { FLAGS } from "../components/evolution.js";
import { renderTaskProblem } from "../components/feedback.js";
import { createLeaveModelAction, isModelProblem } from "../components/model-notice.js";
import { getParam, setParams } from "../core/address.js";
import { FORMULA_2016_ID, findModel, formatModelName, listModels } from "../core/catalog.js";
import { html } from "../core/html.js";
import { formatField, getText } from "../core/i18n.js";
import { focusElement } from "../core/scheduler.js";
import { describeOutcomes } from "./outcomes.js";
import { renderSpeciesField } from "./species-field.js";
import {
  clearDetails,
  editSpecies,
  finishEditing,
  getVisibleProblem,
  IV_FIELDS,
  listRequiredFields,
  OPTIONAL_FIELDS,
  predictionTask,
  typeValue,
} from "./state.js";

/**
 * @import { Action, Option } from "../components/controls.js"
 * @import { Problem } from "../types.js"
 */

const SECTION_ID = "optional-inputs";
const ERROR_ID = "predict-error";
const NUMBER_FIELDS = ["hp", "stardust", "level"];
const STAR_COUNTS = ["", "0", "1", "2", "3", "4"];

/** @param {string} starCount */
export function formatStars(starCount) {
  return { "": getText("predict.any"), 4: "100%" }[starCount] ?? `${starCount}★`;
}

/** Returns the fields that the model requires, which are always visible. */
function listPrimaryFields() {
  return [...new Set(["species", "cp", ...listRequiredFields()])];
}

/** @param {string} field */
function getErrorId(field) {
  const problem = getVisibleProblem();
  // If the other inputs imply another CP, any one of them may be the wrong one.
  const isConflict = problem?.field === "cp" && problem.code === "impossible_clues";
  const isSuspect = isConflict && OPTIONAL_FIELDS.includes(field) && getParam(field) !== "";
  return (isSuspect || problem?.field === field) && problem?.code !== "final_form" && ERROR_ID;
}

/** @param {string} field */
function editField(field) {
  if (!listPrimaryFields().includes(field)) setSectionOpen(SECTION_ID, true);
  focusElement(`[name="${CSS.escape(field)}"]`);
}

/**
 * @param {Problem} problem
 * @returns {Action[]}
 */
function listActions(problem) {
  const { code, field, params, suggestions = [] } = problem;
  if (isModelProblem(problem)) return [createLeaveModelAction()];
  const actions = suggestions.map(({ id, name }) => ({
    label: name,
    run: () => {
      // An earlier stage is another Pokémon; any other suggestion corrects this one's name.
      if (code === "final_form") editSpecies();
      setParams({ species: id, ...(code === "final_form" && { cp: "" }) });
      editField("cp");
    },
  }));
  const addAction = (/** @type {string} */ label, /** @type {() => void} */ run) =>
    actions.push({ label, run });
  if (field === "cp" && params?.min && params.min === params.max) {
    addAction(getText("predict.useCp", { cp: params.min }), () =>
      setParams({ cp: `${params.min}` }),
    );
  }
  const wouldFit = params?.would_fit;
  if (FLAGS.includes(wouldFit)) {
    const key = wouldFit === "best_buddy" ? "predict.markBestBuddy" : "predict.markAs";
    addAction(getText(key, { field: formatField(wouldFit) }), () =>
      setParams({ [wouldFit]: "true" }),
    );
  } else if (wouldFit) {
    const key = wouldFit === FORMULA_2016_ID ? "model.use2016" : "model.useFormula";
    addAction(getText(key), () => setParams({ model: wouldFit }));
  }
  if (field && !listPrimaryFields().includes(field) && getParam(field)) {
    addAction(getText("predict.clearField", { field: formatField(field) }), () =>
      setParams({ [field]: "" }),
    );
  } else if (code === "impossible_clues" && OPTIONAL_FIELDS.some(getParam)) {
    addAction(getText("predict.clearDetails"), clearDetails);
  }
  if (field && (suggestions.length === 0 || code === "impossible_clues")) {
    addAction(getText("predict.editField", { field: formatField(field) }), () => editField(field));
  }
  return actions;
}

/**
 * Renders the problem if it is about one of `fields`. Without `fields`, renders any problem whose
 * field is not in the open optional section.
 * @param {readonly string[]} [fields]
 */
function renderProblemAt(fields) {
  const problem = getVisibleProblem();
  const field = problem?.field ?? "";
  const isInSection =
    isSectionOpen(SECTION_ID) &&
    OPTIONAL_FIELDS.includes(field) &&
    !listPrimaryFields().includes(field);
  const isHere = fields ? isInSection && fields.includes(field) : !isInSection;
  return problem && isHere && renderTaskProblem(predictionTask, listActions, ERROR_ID);
}

/** @param {string} field */
function renderNumberField(field) {
  const isIv = IV_FIELDS.includes(field);
  const isInteger = isIv || ["cp", "hp", "stardust"].includes(field);
  const isDecimal = ["level", "weight", "height"].includes(field);
  return renderTextField({
    name: field,
    label: formatField(field),
    value: getParam(field),
    inputMode: isInteger ? "numeric" : isDecimal ? "decimal" : undefined,
    placeholder: isIv ? "0–15" : undefined,
    errorId: getErrorId(field),
    onInput: (text) => typeValue(field, text),
  });
}

/** @param {string[]} fields */
function renderOptionalRow(fields) {
  const optionalFields = fields.filter((field) => !listPrimaryFields().includes(field));
  return [
    html`<div class="fields">${optionalFields.map(renderNumberField)}</div>`,
    renderProblemAt(fields),
  ];
}

function renderStarsField() {
  const toggles = STAR_COUNTS.map((stars) =>
    renderToggle({
      type: "radio",
      name: "stars",
      label: formatStars(stars),
      isChecked: getParam("stars") === stars,
      onChange: () => setParams({ stars }),
    }),
  );
  return html`<fieldset class="segments"><legend>${formatField("stars")}</legend>${toggles}</fieldset>`;
}

function renderFlagsField() {
  const toggles = FLAGS.map((name) =>
    renderToggle({
      type: "checkbox",
      name,
      label: formatField(name),
      isChecked: getParam(name) === "true",
      onChange: (isChecked) => setParams({ [name]: isChecked ? "true" : "" }),
    }),
  );
  return html`<fieldset class="segments"><legend>${getText("predict.flags")}</legend>${toggles}</fieldset>`;
}

function renderSelects() {
  const usableModels = listModels().filter(({ damage }) => !damage);
  /** @type {Option[]} */
  const modelOptions = usableModels.map((model) => [model.id, formatModelName(model)]);
  return html`<div class="fields">
    ${renderSelect({
      name: "gender",
      label: formatField("gender"),
      value: getParam("gender"),
      options: [
        ["", getText("predict.any")],
        ["female", getText("gender.female")],
        ["male", getText("gender.male")],
      ],
      onChange: (gender) => setParams({ gender }),
    })}
    ${renderSelect({
      name: "model",
      label: formatField("model"),
      value: getParam("model") && (findModel(getParam("model"))?.id ?? ""),
      options: [["", getText("model.default")], ...modelOptions],
      onChange: (model) => setParams({ model }),
    })}
  </div>`;
}

/** On a phone the open section hides the result, so its summary repeats the top evolution. */
function renderSummary() {
  const { value, problem } = predictionTask;
  const [top] = value ? describeOutcomes(value.prediction) : [];
  const hint = top && !problem && isSectionOpen(SECTION_ID) ? top : getText("predict.detailsHint");
  return html`<span>${getText("predict.details")} <span class="secondary">${hint}</span></span>`;
}

export function renderPredictForm() {
  const handleKeyDown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter") finishEditing(event);
  };
  // `focusout` has no handler property, and adding the same listener again has no effect.
  const listenForBlur = (/** @type {Element} */ form) =>
    form.addEventListener("focusout", finishEditing);
  const modelFields = listPrimaryFields().slice(2);
  return html`<div class="card" ref=${listenForBlur} onkeydown=${handleKeyDown}>
    <div class="fields primary-fields">
      ${renderSpeciesField(getParam("species"), getErrorId("species"))}
      ${renderNumberField("cp")}
    </div>
    ${modelFields.length > 0 && html`<div class="fields">${modelFields.map(renderNumberField)}</div>`}
    ${renderProblemAt()}
    ${renderSection(SECTION_ID, renderSummary(), () => [
      renderOptionalRow(NUMBER_FIELDS),
      renderStarsField(),
      renderProblemAt(["stars"]),
      renderOptionalRow(IV_FIELDS),
      renderFlagsField(),
      renderProblemAt([...FLAGS, "gender"]),
      renderSelects(),
      renderButton(getText("predict.clearDetails"), clearDetails, "quiet"),
    ])}
  </div>`;
}
