// A drop zone for one file.

import { html } from "../core/html.js";
import { getText } from "../core/i18n.js";
import { sendRequest } from "../core/request.js";
import { Task } from "../core/task.js";
import { renderButton } from "./controls.js";
import { renderTaskProblem } from "./feedback.js";

/** @import { Action, FieldEvent } from "./controls.js" */

const SAMPLE_NAME = "simulated-sample.csv";
/** @type {Task<void>} */
const sampleTask = new Task();

/**
 * The file input covers the zone, so the browser itself handles a drop.
 * @param {object} picker
 * @param {string} picker.id
 * @param {string} picker.title
 * @param {string} [picker.hint]
 * @param {File} [picker.file]
 * @param {(file: File | undefined) => void} picker.onSelect Receives `undefined` on removal.
 * @param {boolean} [picker.hasSample] Whether to offer the simulated sample.
 * @param {boolean} [picker.isCompact]
 */
export function renderFilePicker({ id, title, hint, file, onSelect, hasSample, isCompact }) {
  const selectFile = (/** @type {FieldEvent} */ { currentTarget: input }) => {
    if (input.files?.[0]) onSelect(input.files[0]);
    // Otherwise selecting the same file again, after an edit, dispatches no event.
    input.value = "";
  };
  // A handler that returned `false` would cancel the event, and with it the drop.
  const highlightZone = (/** @type {FieldEvent & Event} */ { currentTarget, type }) => {
    currentTarget.closest(".drop-zone")?.classList.toggle("drag-over", type === "dragenter");
  };
  const loadSample = () =>
    sampleTask.run(async (signal) => {
      const blob = await sendRequest(`assets/${SAMPLE_NAME}`, { signal, responseType: "blob" });
      onSelect(new File([blob], SAMPLE_NAME));
    });
  const isSampleOffered = hasSample && !file;
  return [
    html`<div class="drop-zone" data-filled=${Boolean(file)} data-compact=${isCompact}>
      <label>
        <input id=${id} type="file" onchange=${selectFile}
          ondragenter=${highlightZone} ondragleave=${highlightZone} ondrop=${highlightZone}/>
        <strong>${file?.name ?? title}</strong>
        <span>${file ? getText("file.replace") : hint}</span>
      </label>
      ${file && renderButton(getText("action.remove"), () => onSelect(undefined), "quiet")}
      ${isSampleOffered && renderButton(getText("file.trySample"), loadSample, "quiet")}
    </div>`,
    isSampleOffered && renderTaskProblem(sampleTask),
  ];
}

/**
 * Returns the action that opens the file dialog of the picker `id`.
 * @param {string} id
 * @returns {Action}
 */
export function createChooseFileAction(id) {
  return { label: getText("file.choose"), run: () => document.getElementById(id)?.click() };
}
