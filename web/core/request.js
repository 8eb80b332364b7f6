// The only module that calls the service. Paths are relative, so the page works under a path prefix.

import { language } from "./i18n.js";
import { getToken, setToken } from "./storage.js";

/**
 * @import { Problem } from "../types.js"
 * @typedef {object} RequestOptions
 * @property {AbortSignal} signal
 * @property {"GET" | "POST" | "PUT" | "DELETE"} [method] Defaults to POST with a body, and GET without.
 * @property {Record<string, string | undefined>} [query] Empty values are omitted.
 * @property {FormData | Blob | object} [body] A plain object or an array is sent as JSON.
 * @property {string} [token] The bearer token, for a route that requires it.
 * @property {"json" | "blob"} [responseType]
 * @property {number} [timeoutMs] Maximum time without progress in either direction.
 * @property {(fraction: number) => void} [onUploadProgress]
 */

const DEFAULT_TIMEOUT_MS = 20_000;
/** For requests on which the service computes for long before it responds. */
export const BATCH_TIMEOUT_MS = 60_000;
export const TRAINING_TIMEOUT_MS = 600_000;

/** A problem document from the service, or one with `status` 0 that the page detected itself. */
export class ProblemError extends Error {
  /** @param {Partial<Problem> & { code: string }} problem */
  constructor(problem) {
    super(problem.code);
    /** @type {Problem} */
    this.problem = { status: 0, ...problem };
  }
}

/**
 * Returns the response body. Rejects with the signal's reason if it is aborted, and otherwise with
 * a `ProblemError`.
 * @param {string} path
 * @param {RequestOptions} options
 * @returns {Promise<any>}
 */
export async function sendRequest(path, options) {
  const { status, response } = await sendXhr(path, options);
  const isSuccess = status >= 200 && status < 300;
  if (status === 204 || (isSuccess && options.responseType === "blob")) return response;
  // A proxy's error page, or a captive portal's page, is not JSON.
  const body = await new Response(response).json().catch(() => undefined);
  if (isSuccess && body) return body;
  if (status === 401 && options.token === getToken()) setToken("");
  throw new ProblemError(body?.code ? body : { code: "unexpected_response" });
}

/**
 * Uses `XMLHttpRequest`, because `fetch` reports no upload progress.
 * @param {string} path
 * @param {RequestOptions} options
 * @returns {Promise<XMLHttpRequest>}
 */
function sendXhr(path, { signal, method, query = {}, body, token, timeoutMs, onUploadProgress }) {
  signal.throwIfAborted();
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const xhr = new XMLHttpRequest();
  xhr.open(method ?? (body ? "POST" : "GET"), url);
  xhr.responseType = "blob";
  xhr.setRequestHeader("accept", "application/json, */*;q=0.1");
  xhr.setRequestHeader("accept-language", language);
  if (token) xhr.setRequestHeader("authorization", `Bearer ${token}`);

  let timer = 0;
  return new Promise((resolve, reject) => {
    const failRequest = (/** @type {unknown} */ error) => {
      reject(error);
      xhr.abort();
    };
    const restartTimer = () => {
      clearTimeout(timer);
      const expire = () => failRequest(new ProblemError({ code: "timeout" }));
      timer = setTimeout(expire, timeoutMs ?? DEFAULT_TIMEOUT_MS);
    };
    signal.addEventListener("abort", () => failRequest(signal.reason));
    xhr.upload.onprogress = ({ loaded, total }) => {
      restartTimer();
      onUploadProgress?.(loaded / total);
    };
    xhr.onprogress = restartTimer;
    xhr.onerror = () => reject(new ProblemError({ code: "network_error" }));
    xhr.onload = () => resolve(xhr);
    xhr.onloadend = () => clearTimeout(timer);
    restartTimer();
    xhr.send(encodeBody(body));
  });
}

/** @param {RequestOptions["body"]} body */
function encodeBody(body) {
  if (body === undefined || body instanceof FormData || body instanceof Blob) return body;
  return new Blob([JSON.stringify(body)], { type: "application/json" });
}
