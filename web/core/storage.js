// What the page keeps on the device. Where the browser denies storage, values last until a reload.

import { scheduleRender } from "./scheduler.js";

const DATABASE_NAME = "evocp";
const STORE_NAME = "files";

/**
 * Returns the getter and the setter of one string in Web Storage. The empty string removes it.
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} key
 * @returns {[() => string, (value: string) => void]}
 */
function createStoredString(area, key) {
  /** @type {string | undefined} */
  let unsavedValue;
  const getValue = () => {
    try {
      return unsavedValue ?? window[area].getItem(key) ?? "";
    } catch {
      return "";
    }
  };
  const setValue = (/** @type {string} */ value) => {
    try {
      if (value) window[area].setItem(key, value);
      else window[area].removeItem(key);
      unsavedValue = undefined;
    } catch {
      unsavedValue = value;
    }
    scheduleRender();
  };
  return [getValue, setValue];
}

/**
 * Returns the getter and the setter of a JSON object in local storage. Invalid JSON reads as `{}`.
 * @template T
 * @param {string} key
 * @returns {[() => Record<string, T>, (value: Record<string, T>) => void]}
 */
export function createStoredObject(key) {
  const [getJson, setJson] = createStoredString("localStorage", key);
  const getValue = () => {
    try {
      return { ...JSON.parse(getJson() || "{}") };
    } catch {
      return {};
    }
  };
  return [getValue, (value) => setJson(Object.keys(value).length ? JSON.stringify(value) : "")];
}

export const [getToken, setToken] = createStoredString("sessionStorage", "evocp-token");
export const [getLanguage, setLanguage] = createStoredString("localStorage", "evocp-language");
/** The column mapping of the box. */
export const [getMapping, setMapping] = createStoredObject("evocp-columns");
export const [getSheet, setSheet] = createStoredString("localStorage", "evocp-sheet");

/**
 * Returns the value of `key` in IndexedDB, or `undefined`.
 * @param {string} key
 */
export function readRecord(key) {
  return runTransaction("readonly", (store) => store.get(key));
}

/**
 * @param {string} key
 * @param {unknown} value `undefined` deletes the record.
 */
export function writeRecord(key, value) {
  return runTransaction("readwrite", (store) =>
    value === undefined ? store.delete(key) : store.put(value, key),
  );
}

/**
 * Returns the result of the request that `createRequest` makes, or `undefined` if storage fails.
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} createRequest
 */
async function runTransaction(mode, createRequest) {
  try {
    const openRequest = indexedDB.open(DATABASE_NAME);
    openRequest.onupgradeneeded = () => openRequest.result.createObjectStore(STORE_NAME);
    await new Promise((resolve) => {
      openRequest.onsuccess = openRequest.onerror = resolve;
    });
    const database = openRequest.result;
    const transaction = database.transaction(STORE_NAME, mode);
    const request = createRequest(transaction.objectStore(STORE_NAME));
    database.close();
    await new Promise((resolve) => {
      transaction.oncomplete = transaction.onabort = resolve;
    });
    return request.result;
  } catch {
    return undefined;
  }
}
