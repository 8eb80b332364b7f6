// Selects the language, loads its messages, and formats text and numbers in it.

import { getLanguage } from "./storage.js";

/**
 * @import { MessageKey, Messages } from "../types.js"
 * @typedef {Record<string, unknown>} Params
 * @typedef {{ low: number, high: number }} Interval
 */

export const LANGUAGE_NAMES = {
  en: "English",
  de: "Deutsch",
  ja: "日本語",
  "zh-Hans": "简体中文",
  "zh-Hant": "繁體中文",
};
const PLACEHOLDER = /\{(\w+)\}/g;

/** The user's choice, or else the first supported language of the browser. */
export const language =
  [getLanguage(), ...navigator.languages].map(matchLanguage).find(Boolean) ?? "en";

/** @type {Messages & Record<string, string>} */
const messages = (await import(`../locales/${language}.js`)).default;
const pluralRules = new Intl.PluralRules(language);
const listFormat = new Intl.ListFormat(language);
const dateFormat = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });

/** Four-digit numbers have no group separator, as CP has none in the game. */
export const formatNumber = createNumberFormat({ maximumFractionDigits: 1 });
export const formatMetric = createNumberFormat({ maximumSignificantDigits: 3 });
export const formatPrecise = createNumberFormat({ maximumSignificantDigits: 6 });
export const formatPercent = createNumberFormat({ style: "percent" });

/** @param {Intl.NumberFormatOptions} options */
function createNumberFormat(options) {
  return new Intl.NumberFormat(language, { useGrouping: "min2", ...options }).format;
}

/** @param {string} tag A BCP 47 language tag, such as `zh-TW`. */
function matchLanguage(tag) {
  try {
    const { language, script } = new Intl.Locale(tag).maximize();
    return [language, `${language}-${script}`].find((name) => Object.hasOwn(LANGUAGE_NAMES, name));
  } catch {
    return undefined;
  }
}

/**
 * Returns the message with each `{name}` replaced by `params.name`. A message of the form
 * `singular|plural` is selected by `params.count`.
 * @param {MessageKey} key
 * @param {Params} [params]
 */
export function getText(key, params) {
  return findText([key], params) ?? "";
}

/**
 * As `getText`, for keys that are built from a response: uses the first of `keys` that exists and
 * has a value for each of its placeholders.
 * @param {string[]} keys
 * @param {Params} [params]
 */
export function findText(keys, params = {}) {
  for (const key of keys) {
    const [singular, plural = singular] = messages[key]?.split("|") ?? [];
    const message = pluralRules.select(Number(params.count)) === "one" ? singular : plural;
    if (!message?.matchAll(PLACEHOLDER).every(([, name = ""]) => params[name] != null)) continue;
    return message.replaceAll(PLACEHOLDER, (_, name) => formatParam(params[name]));
  }
  return undefined;
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function formatParam(value) {
  if (Array.isArray(value)) return listFormat.format(value.map(formatParam));
  if (typeof value !== "number") return String(value);
  return Number.isInteger(value) ? formatNumber(value) : formatPrecise(value);
}

/**
 * Returns `low–high`, or one number if they are equal.
 * @param {Interval} interval
 * @param {(value: number) => string} [formatValue]
 */
export function formatInterval({ low, high }, formatValue = formatNumber) {
  return [...new Set([low, high].map(formatValue))].join("–");
}

/** @param {string} timestamp RFC 3339. */
export function formatDate(timestamp) {
  return dateFormat.format(new Date(timestamp));
}

/**
 * Returns the label of a request field. A column of the user's own keeps its name.
 * @param {string} field
 */
export function formatField(field) {
  return findText([`field.${field}`]) ?? field;
}

/**
 * Joins the non-empty `parts` with a middle dot.
 * @param {unknown[]} parts
 */
export function joinParts(parts) {
  return parts.flat().filter(Boolean).join("\u00a0· ");
}

/**
 * Parses a count with any digit width and group separator, such as `2,500`, `2.500` or `２５００`.
 * Returns `undefined` for other text.
 * @param {string} text
 */
export function parseCount(text) {
  const digits = text.normalize("NFKC").replaceAll(/[,.'’\s](?=\d{3}(\D|$))/g, "");
  return /^\s*\d+\s*$/.test(digits) ? Number(digits) : undefined;
}
