// The player's candy and stardust, and the rows that are done or skipped. Both are kept on the device.

import { parseCount } from "../core/i18n.js";
import { createStoredObject } from "../core/storage.js";

/**
 * @import { PredictedRow } from "../types.js"
 * @typedef {{ key: string, max: number }} Stock `max` is the largest amount that `/plan` accepts.
 * @typedef {object} Mark
 * @property {"Done" | "Skipped"} status
 * @property {[Stock, number][]} costs What was subtracted from each stock.
 * @property {string} [target] For a league step that is done: `LEAGUE/SPECIES`.
 */

/** Stock key → the amount as typed. */
const [getAmounts, setAmounts] = createStoredObject("evocp-candy");
const [getMarks, setMarks] = createStoredObject("evocp-marks");
const MAX_CANDY = 100_000;

/** @type {Stock} */
export const STARDUST = { key: "stardust", max: 2 ** 32 - 1 };

/** @param {string} familyId */
export function getFamilyStocks(familyId) {
  return {
    candy: { key: familyId, max: MAX_CANDY },
    xlCandy: { key: `${familyId}/xl`, max: MAX_CANDY },
  };
}

/** @param {PredictedRow} row */
function getMarkKey({ row, species, cp }) {
  return `${row}/${species}/${cp}`;
}

/** A snapshot of the stored state. Each write schedules a render, which takes a new one. */
export class Inventory {
  #amounts = getAmounts();
  /** @type {Record<string, Mark>} */
  #marks = getMarks();

  /** @param {Stock} stock */
  getText({ key }) {
    return String(this.#amounts[key] ?? "");
  }

  /**
   * Returns `undefined` if the text of `stock` is empty or invalid.
   * @param {Stock} stock
   */
  getAmount(stock) {
    const amount = parseCount(this.getText(stock));
    return amount !== undefined && amount <= stock.max ? amount : undefined;
  }

  /**
   * @param {Stock} stock
   * @param {string} text
   */
  setText({ key }, text) {
    setAmounts({ ...getAmounts(), [key]: text || undefined });
  }

  /** @param {PredictedRow} row */
  findMark(row) {
    return this.#marks[getMarkKey(row)];
  }

  /** @param {string} target */
  isTargetDone(target) {
    return Object.values(this.#marks).some((mark) => mark.target === target);
  }

  /**
   * Replaces the mark of `row`: refunds the costs of the old one, and subtracts those of `mark`.
   * @param {PredictedRow} row
   * @param {Mark | undefined} mark
   */
  setMark(row, mark) {
    for (const [stock, cost] of this.findMark(row)?.costs ?? []) this.#addAmount(stock, cost);
    for (const [stock, cost] of mark?.costs ?? []) this.#addAmount(stock, -cost);
    setMarks({ ...getMarks(), [getMarkKey(row)]: mark });
  }

  /**
   * @param {Stock} stock
   * @param {number} change
   */
  #addAmount(stock, change) {
    const amount = this.getAmount(stock);
    if (amount !== undefined) this.setText(stock, String(Math.max(0, amount + change)));
  }
}

export function clearMarks() {
  setMarks({});
}
