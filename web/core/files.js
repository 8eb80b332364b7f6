// Reads the user's files, and saves files to the user's device.

import { language } from "./i18n.js";
import { ProblemError } from "./request.js";

/** @typedef {string | number | null | undefined} Cell */

const DOWNLOAD_URL_LIFETIME_MS = 60_000;

/**
 * Returns a copy of `file` in memory, without its media type, which on Windows may claim that a CSV
 * file is a workbook. Rejects with `file_changed` if it was modified or deleted since it was
 * selected; uploading it directly would fail as a network error.
 * @param {File} file
 */
export async function readFile(file) {
  try {
    return new File([await file.arrayBuffer()], file.name);
  } catch {
    throw new ProblemError({ code: "file_changed", params: { file: file.name } });
  }
}

/**
 * Returns `file` gzipped, unless it is already. Rejects as `readFile` does.
 * @param {File} file
 */
export async function compressFile(file) {
  const copy = await readFile(file);
  const signature = new Uint8Array(await copy.slice(0, 2).arrayBuffer());
  if (signature[0] === 0x1f && signature[1] === 0x8b) return copy;
  const stream = copy.stream().pipeThrough(new CompressionStream("gzip"));
  return new File([await new Response(stream).arrayBuffer()], file.name);
}

/**
 * Returns a multipart body with the defined `parts`. Files are gzipped.
 * @param {Record<string, File | string | undefined>} parts
 */
export async function buildFormData(parts) {
  const body = new FormData();
  for (const [name, part] of Object.entries(parts)) {
    if (part) body.append(name, part instanceof File ? await compressFile(part) : part);
  }
  return body;
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function downloadFile(name, content) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_LIFETIME_MS);
}

/**
 * Returns CSV as Excel reads it in the page's language: UTF-8 with a byte-order mark, and delimited
 * by semicolons where the decimal mark is a comma. Text that could run as a formula is prefixed
 * with an apostrophe.
 * @param {Cell[][]} rows
 */
export function encodeCsv(rows) {
  const numberFormat = new Intl.NumberFormat(language, { useGrouping: false });
  const delimiter = numberFormat.format(0.5).includes(",") ? ";" : ",";
  const encodeCell = (/** @type {Cell} */ cell) => {
    if (typeof cell === "number") return numberFormat.format(cell);
    const text = (cell ?? "").replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = rows.map((row) => `${row.map(encodeCell).join(delimiter)}\r\n`);
  return new Blob(["\uFEFF", lines.join("")], { type: "text/csv;charset=utf-8" });
}
