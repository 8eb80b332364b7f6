// The forms that train a model: on a file, and on the stored observations.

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
import { renderAuthorizedProblem, sendAuthorizedRequest } from "./auth.js";
import { confirmName } from "./names.js";

/**
 * @import { Action, FieldEvent } from "../components/controls.js"
 * @import { Content } from "../core/html.js"
 * @import { Problem, Schemas } from "../types.js"
 * @typedef {object} TrainingData The part of a request that selects the rows.
 * @property {Record<string, string | undefined>} query
 * @property {Record<string, File | undefined>} [files]
 */

const DAY_MS = 86_400_000;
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
const fileTrainTask = new Task("status.training");
/** @type {Task<void>} */
const observationTrainTask = new Task("status.training");
const trainingSource = new DataSource("train-file", clearProblem);
/** @type {File | undefined} */
let testFile;
/** @type {string | undefined} The spec's JSON, once the user has edited the preset's. */
let editedSpec;

const getPresetName = () => getParam("preset") || "auto";
const findPreset = () => presetsTask.value?.presets.find(({ name }) => name === getPresetName());

function clearProblem() {
  for (const task of [fileTrainTask, observationTrainTask]) if (!task.isPending) task.reset();
  scheduleRender();
}

function getSpecText() {
  return editedSpec ?? JSON.stringify({ preset: getPresetName(), ...findPreset()?.spec }, null, 2);
}

/**
 * @param {Task<void>} task Receives the progress.
 * @param {TrainingData} data
 * @param {AbortSignal} signal
 */
async function trainModel(task, { query, files }, signal) {
  const name = getParam("name").trim();
  await confirmName({ name }, signal);
  const preset = editedSpec ? "" : getPresetName();
  const hasBody = files || editedSpec;
  // A training that is cancelled or times out may still store its model.
  const { id } = await sendAuthorizedRequest("train", {
    signal,
    method: "POST",
    query: { ...query, name, preset, outliers: getParam("outliers") },
    body: hasBody ? await buildFormData({ spec: editedSpec, ...files }) : undefined,
    timeoutMs: TRAINING_TIMEOUT_MS,
    onUploadProgress: task.setProgress,
  }).finally(invalidateCatalog);
  if (getViewName() === "models") navigateTo(buildUrl({ open: id }));
}

/** @returns {TrainingData} */
function getFileData() {
  const { file, query } = trainingSource;
  if (!file) throw new ProblemError({ code: "no_file" });
  return {
    query: { ...query, file_name: file.name },
    files: { data: file, test: testFile },
  };
}

/**
 * Returns the actions for a problem with the name or the spec, and `undefined` for any other.
 * @param {Problem} problem
 * @returns {Action[] | undefined}
 */
function listFormActions({ code, field }) {
  const editSpec = () => {
    setSectionOpen(OPTIONS_ID, true);
    focusElement("[name=spec]");
  };
  if (field === "name") {
    return [{ label: getText("train.editName"), run: () => focusElement("[name=name]") }];
  }
  const isSpecProblem = SPEC_PROBLEM_CODES.includes(code);
  return isSpecProblem ? [{ label: getText("train.editSpec"), run: editSpec }] : undefined;
}

/**
 * @param {Problem} problem
 * @returns {Action[]}
 */
function listDataActions(problem) {
  const { code, params } = problem;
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

/**
 * @param {object} form
 * @param {string} form.title
 * @param {Task<void>} form.task
 * @param {() => TrainingData} form.getData
 * @param {Content} form.dataFields
 * @param {(problem: Problem) => Action[]} form.listActions
 */
function renderForm({ title, task, getData, dataFields, listActions }) {
  presetsTask.load([], (signal) => sendRequest("presets", { signal }));
  const submitForm = (/** @type {Event} */ event) => {
    event.preventDefault();
    task.run((signal) => trainModel(task, getData(), signal));
  };
  return html`<form class="card" aria-labelledby="train-title" onsubmit=${submitForm}>
    <h2 id="train-title">${title}</h2>
    ${dataFields}
    ${renderPresetFields()}
    ${renderTextField({
      name: "name",
      label: getText("train.name"),
      value: getParam("name"),
      onInput: (name) => setParams({ name }),
    })}
    ${renderSection(OPTIONS_ID, getText("train.options"), renderOptions)}
    ${renderAuthorizedProblem(task, listActions)}
    <button class="primary" aria-disabled=${task.isPending && "true"}>
      ${getText(task.isPending ? "status.training" : "train.submit")}
    </button>
  </form>`;
}

export function renderFileTrainForm() {
  const { id, file, selectFile } = trainingSource;
  return renderForm({
    title: getText("train.title"),
    task: fileTrainTask,
    getData: getFileData,
    listActions: (problem) => listFormActions(problem) ?? listDataActions(problem),
    dataFields: [
      renderFilePicker({
        id,
        file,
        title: getText("train.chooseFile"),
        hint: getText("train.fileHint"),
        onSelect: selectFile,
        hasSample: true,
      }),
      renderFilePicker({
        id: TEST_FILE_ID,
        file: testFile,
        title: getText("train.chooseTest"),
        hint: getText("train.testHint"),
        onSelect: selectTestFile,
        isCompact: true,
      }),
      renderColumnPicker(trainingSource),
    ],
  });
}

/** @param {number} days The period to which the user can restrict the observations. */
export function renderObservationTrainForm(days) {
  const getData = () => {
    const since = new Date(Date.now() - days * DAY_MS).toISOString();
    return { query: { data: "observations", since: getParam("recent") && since } };
  };
  return renderForm({
    title: getText("train.observations"),
    task: observationTrainTask,
    getData,
    listActions: (problem) => listFormActions(problem) ?? [],
    dataFields: [
      html`<p class="secondary">${getText("train.observationsHint")}</p>`,
      renderToggle({
        type: "checkbox",
        name: "recent",
        label: getText("train.recentOnly", { count: days }),
        isChecked: Boolean(getParam("recent")),
        onChange: (isChecked) => setParams({ recent: isChecked ? "true" : "" }),
      }),
    ],
  });
}
