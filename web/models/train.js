// The form that trains a model.

import { DataSource, listFileActions, renderColumnPicker } from "../components/column-picker.js";
import {
  renderButton,
  renderSection,
  renderSelect,
  renderTextField,
  renderToggle,
  setSectionOpen,
} from "../components/controls.js";
import { renderTaskProblem } from "../components/feedback.js";
import { createChooseFileAction, renderFilePicker } from "../components/file-picker.js";
import { buildUrl, getParam, getViewName, navigateTo, setParams } from "../core/address.js";
import { formatPresetName, invalidateCatalog } from "../core/catalog.js";
import { buildFormData } from "../core/files.js";
import { html } from "../core/html.js";
import { findText, getText } from "../core/i18n.js";
import { ProblemError, sendRequest, TRAINING_TIMEOUT_MS } from "../core/request.js";
import { focusElement, scheduleRender } from "../core/scheduler.js";
import { Task } from "../core/task.js";
import { sendAuthorizedRequest } from "./auth.js";

/**
 * @import { Action, FieldEvent } from "../components/controls.js"
 * @import { Problem, Schemas } from "../types.js"
 */

const OPTIONS_ID = "train-options";
const TEST_FILE_ID = "test-file";
const POLYNOMIAL_PRESETS = ["linear", "quadratic", "cubic", "quartic", "quintic"];
const SPEC_PROBLEM_CODES = [
  "invalid_spec",
  "invalid_json",
  "diverged",
  "model_too_large",
  "overflow",
];

/** @type {Task<Schemas["PresetList"]>} */
const presetsTask = new Task();
/** @type {Task<void>} */
const trainTask = new Task("status.training");
const trainingSource = new DataSource("train-file", clearProblem);
/** @type {File | undefined} */
let testFile;
/** @type {string | undefined} The spec's JSON, once the user has edited the preset's. */
let editedSpec;

const getPresetName = () => getParam("preset") || "auto";
const findPreset = () => presetsTask.value?.presets.find(({ name }) => name === getPresetName());

function clearProblem() {
  if (!trainTask.isPending) trainTask.reset();
  scheduleRender();
}

function getSpecText() {
  return editedSpec ?? JSON.stringify({ preset: getPresetName(), ...findPreset()?.spec }, null, 2);
}

/** @param {AbortSignal} signal */
async function trainModel(signal) {
  const { file, columnsParam } = trainingSource;
  if (!file) throw new ProblemError({ code: "no_file" });
  const query = {
    name: getParam("name").trim(),
    file_name: file.name,
    preset: editedSpec ? "" : getPresetName(),
    outliers: getParam("outliers"),
    columns: columnsParam,
  };
  const body = await buildFormData({ spec: editedSpec, data: file, test: testFile });
  // A training that is cancelled or times out may still store its model.
  const { id } = await sendAuthorizedRequest("train", {
    signal,
    query,
    body,
    timeoutMs: TRAINING_TIMEOUT_MS,
    onUploadProgress: trainTask.setProgress,
  }).finally(invalidateCatalog);
  if (getViewName() === "models") navigateTo(buildUrl({ open: id }));
}

/**
 * @param {Problem} problem
 * @returns {Action[]}
 */
function listActions(problem) {
  const { code, field, params } = problem;
  const editSpec = () => {
    setSectionOpen(OPTIONS_ID, true);
    focusElement("[name=spec]");
  };
  if (field === "name") {
    return [{ label: getText("train.editName"), run: () => focusElement("[name=name]") }];
  }
  if (SPEC_PROBLEM_CODES.includes(code))
    return [{ label: getText("train.editSpec"), run: editSpec }];
  if (testFile && (params?.part === "test set" || params?.file === testFile.name)) {
    const removeFile = { label: getText("train.removeTest"), run: () => selectTestFile(undefined) };
    return [createChooseFileAction(TEST_FILE_ID), removeFile];
  }
  return code === "too_many_models" ? [] : listFileActions(trainingSource, problem);
}

/** @param {File | undefined} file */
function selectTestFile(file) {
  testFile = file;
  clearProblem();
}

/** @param {string | undefined} text */
function setSpecText(text) {
  editedSpec = text;
  scheduleRender();
}

function renderOptions() {
  return [
    renderToggle({
      type: "checkbox",
      name: "outliers",
      label: getText("train.keepOutliers"),
      isChecked: getParam("outliers") === "keep",
      onChange: (isChecked) => setParams({ outliers: isChecked ? "keep" : "" }),
    }),
    html`<label>
      ${getText("train.spec")}
      <textarea name="spec" rows="8" spellcheck="false" .value=${getSpecText()}
        oninput=${(/** @type {FieldEvent} */ event) => setSpecText(event.currentTarget.value)}></textarea>
    </label>`,
    editedSpec !== undefined &&
      renderButton(getText("train.resetSpec"), () => setSpecText(undefined), "quiet"),
  ];
}

/** @param {string} name A preset of the operator's settings keeps its own description. */
function describePreset(name) {
  const key = POLYNOMIAL_PRESETS.includes(name) ? "polynomial" : name;
  return findText([`preset.${key}.description`]) ?? findPreset()?.description;
}

function renderPresetFields() {
  const presets = presetsTask.value?.presets ?? [];
  const description =
    editedSpec === undefined ? describePreset(getPresetName()) : getText("train.specEdited");
  return [
    renderSelect({
      label: getText("train.preset"),
      value: getPresetName(),
      options: presets.map(({ name }) => [name, formatPresetName(name)]),
      onChange: (preset) => {
        editedSpec = undefined;
        setParams({ preset });
        clearProblem();
      },
    }),
    html`<p class="secondary hint">${description}</p>`,
    renderTaskProblem(presetsTask),
  ];
}

export function renderTrainForm() {
  presetsTask.load([], (signal) => sendRequest("presets", { signal }));
  const { id, file, selectFile } = trainingSource;
  const submitForm = (/** @type {Event} */ event) => {
    event.preventDefault();
    trainTask.run(trainModel);
  };
  return html`<form class="card" aria-labelledby="train-title" onsubmit=${submitForm}>
    <h2 id="train-title">${getText("train.title")}</h2>
    ${renderFilePicker({
      id,
      file,
      title: getText("train.chooseFile"),
      hint: getText("train.fileHint"),
      onSelect: selectFile,
      hasSample: true,
    })}
    ${renderColumnPicker(trainingSource)}
    ${renderPresetFields()}
    ${renderTextField({
      name: "name",
      label: getText("train.name"),
      value: getParam("name"),
      onInput: (name) => setParams({ name }),
    })}
    ${renderFilePicker({
      id: TEST_FILE_ID,
      file: testFile,
      title: getText("train.chooseTest"),
      hint: getText("train.testHint"),
      onSelect: selectTestFile,
      isCompact: true,
    })}
    ${renderSection(OPTIONS_ID, getText("train.options"), renderOptions)}
    ${renderTaskProblem(trainTask, listActions)}
    <button class="primary" aria-disabled=${trainTask.isPending && "true"}>
      ${getText(trainTask.isPending ? "status.training" : "train.submit")}
    </button>
  </form>`;
}
