// SPDX-License-Identifier: MIT
// The data that page.c writes, and the axis that all charts share.
"use strict";

/**
 * @typedef {number | [number | null, number, number]} Value
 *   A number if it is ok; otherwise with its status and its share.
 * @typedef {{ value: number | null, status: number, share: number }} Result
 * @typedef {{ rows: number, durationNs: number, lost: number, values: Value[] }} Totals
 * @typedef {{ startNs: number, endNs: number, firstIndex: number, lastIndex: number }} Place
 * @typedef {{ from: number, to: number }} Span  In nanoseconds, or else in rows.
 * @typedef {{ name: string, unit: string, category: string, formula: string, description: string,
 *   better: string, unverified: number }} Metric
 * @typedef {Place & { status: number, dropped: number, firstRow: number, lastRow: number,
 *   hit: string }} Gap  It has a 1 in `hit` for each metric that it affects.
 * @typedef {{ metric: string, value: number, threshold: number | null, status: number }} Evidence
 * @typedef {{ bound: string, also: string[], summary: string, advice: string, doubt: string,
 *   fromNs: number, toNs: number, gpuNs: number | null, isPhase: number, firstRow: number,
 *   scope: string, evidence: Evidence[], missing: string[] }} Finding
 * @typedef {{ node: number, limits?: number[], needs: number[], columns: number[] }} Recipe
 * @typedef {"sum" | "mean" | number | null | [string, number, number]} GraphNode
 * @typedef {{ nodes: GraphNode[], recipes: Recipe[], columns: (number | null)[][] }} Subtotals
 * @typedef {Totals & { source: string, chip: string, simulated: number, kind: string,
 *   timed: number, cuttable: number, metrics: Metric[], statistics: (number | null)[][],
 *   exact: number, statusCounts: number[], gaps: Gap[], unlistedGaps: number,
 *   scopes: (Totals & { name: string })[], unlistedRows: number,
 *   longest: (Place & { row: number, scope: number, values: Value[] })[],
 *   findings: Finding[], moreFindings: number, gpuNs: number,
 *   points: number[][], cells: number[][][], subtotals?: Subtotals }} RunData
 * @typedef {Span & { first: number, last: number, rows: number, lost: number, undrained: number,
 *   scope: number, endsInInstant: number }} Point  One row or several.
 * @typedef {Omit<RunData, "points"> & { label: string, points: Point[] }} Run
 * @typedef {{ metric: number, per: string, a: number | null, aSpread: number | null,
 *   b: number | null, bSpread: number | null, percent: number | null, verdict: string,
 *   status: number, share: number, reason: string, failure: string }} Change
 */

/** @type {{ statuses: string[], runs: RunData[], changes?: Change[], caveats?: string[] }} */
const data = JSON.parse(byId("data").textContent ?? "");
const timed = data.runs.every(run => run.timed);
const STATUS = Object.fromEntries(data.statuses.map((name, status) => [name, status]));

/** @type {Run[]} */
const runs = data.runs.map((run, index) => {
  let rowsSoFar = 0;
  const points = run.points.map(
    ([first, last, rows, startNs, endNs, lost, undrained, scope, endsInInstant]) => {
      const firstIndex = rowsSoFar;
      rowsSoFar += rows;
      const span = spanOf({ startNs, endNs, firstIndex, lastIndex: rowsSoFar - 1 });
      return { ...span, first, last, rows, lost, undrained, scope, endsInInstant };
    });
  return { ...run, points, label: data.runs.length > 1 ? "AB"[index] : "" };
});

/** The series after the metrics holds the rows' lengths. */
const LENGTHS = runs[0].metrics.length;
const whole = enclose(runs.flatMap(run => run.points));

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Place} place @returns {Span} */
function spanOf(place) {
  return timed ? { from: place.startNs, to: place.endNs } :
    { from: place.firstIndex, to: place.lastIndex + 1 };
}

/** @param {Span[]} spans @returns {Span} The least that holds them all, and is not empty. */
function enclose(spans) {
  const from = spans.length ? Math.min(...spans.map(span => span.from)) : 0;
  return { from, to: Math.max(from + 1, ...spans.map(span => span.to)) };
}

/** @param {Span} span */
const middleOf = span => (span.from + span.to) / 2;

/** @param {Value} value @returns {Result} */
function resultOf(value) {
  return typeof value === "number" ? { value, status: STATUS.ok, share: 1 } :
    { value: value[0], status: value[1], share: value[2] };
}

/** @param {Run} run @param {number} series @param {number} index */
function cellOf(run, series, index) {
  const [statuses, mean, min = mean, max = mean] = run.cells[series][index];
  return { point: run.points[index], statuses, hasValue: mean !== undefined, mean, min, max };
}
