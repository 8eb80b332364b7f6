// The state of one asynchronous operation: its last result, its error, and whether it is pending.

import { ProblemError } from "./request.js";
import { scheduleRender } from "./scheduler.js";

/** @import { MessageKey, Problem } from "../types.js" */

/** @type {Set<Task<any>>} */
export const pendingTasks = new Set();

/** @template T */
export class Task {
  /** @type {T | undefined} The last result. It is kept while a newer run is pending or has failed. */
  value;
  /** @type {Problem | undefined} Why the last run failed. */
  problem;
  /** @type {number | undefined} The uploaded fraction of the request body. */
  progress;
  /** @type {unknown[] | undefined} */
  #key;
  #controller = new AbortController();
  /** @type {((signal: AbortSignal) => Promise<T>) | undefined} */
  #operation;

  /** @param {MessageKey} [label] Shown while the task is pending. */
  constructor(label = "status.loading") {
    this.label = label;
  }

  get isPending() {
    return pendingTasks.has(this);
  }

  /**
   * Starts `operation` unless `key` equals that of the previous call, whose run it then aborts.
   * Views call this while they render, so that data always follows the state it depends on.
   * @param {unknown[]} key
   * @param {(signal: AbortSignal) => Promise<T>} operation
   * @param {number} [debounceMs]
   */
  load(key, operation, debounceMs = 0) {
    if (this.#key && isShallowEqual(key, this.#key)) return;
    this.#key = key;
    this.#start(operation, debounceMs);
  }

  /**
   * Starts `operation`, which changes something, unless a run is pending.
   * @param {(signal: AbortSignal) => Promise<T>} operation
   */
  run(operation) {
    if (!this.isPending) this.#start(operation, 0);
  }

  retry() {
    if (this.#operation) this.run(this.#operation);
  }

  cancel() {
    this.#stop({ status: 0, code: "cancelled" });
  }

  /** Aborts any run, and discards the result and the problem. */
  reset() {
    if (!this.#operation) return;
    this.#stop();
    this.value = this.#key = this.#operation = undefined;
  }

  setProgress = (/** @type {number} */ fraction) => {
    this.progress = fraction;
    scheduleRender();
  };

  /**
   * @param {(signal: AbortSignal) => Promise<T>} operation
   * @param {number} debounceMs
   */
  async #start(operation, debounceMs) {
    this.#stop();
    this.#operation = operation;
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    pendingTasks.add(this);
    try {
      if (debounceMs > 0) await waitMs(debounceMs);
      signal.throwIfAborted();
      const value = await operation(signal);
      signal.throwIfAborted();
      this.value = value;
      this.#stop();
    } catch (error) {
      if (signal.aborted) return;
      const isExpected = error instanceof ProblemError;
      if (!isExpected) reportError(error);
      this.#stop(isExpected ? error.problem : { status: 0, code: "internal" });
    }
  }

  /** @param {Problem} [problem] */
  #stop(problem) {
    this.#controller.abort();
    this.problem = problem;
    this.progress = undefined;
    pendingTasks.delete(this);
    scheduleRender();
  }
}

/** @param {number} durationMs */
export function waitMs(durationMs) {
  return new Promise((resolve) => setTimeout(resolve, durationMs));
}

/**
 * Returns `compute` with a cache of its last call.
 * @template {unknown[]} A
 * @template R
 * @param {(...args: A) => R} compute
 * @returns {(...args: A) => R}
 */
export function memoizeLast(compute) {
  /** @type {{ args: A, result: R } | undefined} */
  let last;
  return (...args) => {
    if (!last || !isShallowEqual(args, last.args)) last = { args, result: compute(...args) };
    return last.result;
  };
}

/**
 * @param {unknown[]} left
 * @param {unknown[]} right
 */
function isShallowEqual(left, right) {
  return left.length === right.length && left.every((item, index) => item === right[index]);
}
