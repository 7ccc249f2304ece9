// SPDX-License-Identifier: MIT
// The totals of a stretch of points: the compiled formulas, over the sums of subtotals.c's columns.

/** @typedef {{ first: number, end: number }} Stretch  Of a run's points. */

/** @type {Record<string, (a: number, b: number) => number>} */
const OPERATIONS = {
  same: a => a, "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b,
  "/": (a, b) => a / b, "%": (a, b) => a % b, pow: Math.pow, min: Math.min, max: Math.max,
  abs: Math.abs, floor: Math.floor, ceil: Math.ceil, sqrt: Math.sqrt, cbrt: Math.cbrt,
  log: Math.log, exp: Math.exp, sin: Math.sin, cos: Math.cos, tan: Math.tan, asin: Math.asin,
  acos: Math.acos, atan: Math.atan,
};

/** @param {GraphNode[]} nodes @param {number} last @param {number[]} values  Holds the inputs. */
function evaluate(nodes, last, values) {
  for (let index = 0; index <= last; index++) {
    const node = nodes[index];
    if (typeof node === "number") values[index] = node;
    if (!Array.isArray(node)) continue;
    const a = values[node[1]], b = values[node[2]];
    values[index] = isFinite(a) && isFinite(b) ? OPERATIONS[node[0]](a, b) : NaN;
  }
  return values[last];
}

/** @param {number[]} values  What rounding loses is kept, so that 100 times 0.01 s is 1 s. */
function sum(values) {
  let total = 0, error = 0;
  for (const value of values) {
    const next = total + value, taken = next - total;
    error += total - (next - taken) + (value - taken);
    total = next;
  }
  return total + error;
}

/** @param {number[]} values @param {number[]} weights  A level that never changes stays exact. */
function weightedMean(values, weights) {
  const base = values[weights.findIndex(Boolean)];
  return base + sum(values.map((value, i) => (value - base) * weights[i])) / sum(weights);
}

/**
 * @param {Subtotals} subtotals @param {number} metric @param {Stretch} stretch
 * @returns {Result | undefined}
 */
function addUp({ nodes, recipes, columns }, metric, { first, end }) {
  const recipe = recipes[metric], parts = recipe.columns.map(at => columns[at].slice(first, end));
  if (parts.some(part => part.includes(null))) return undefined;
  const [weights, gaps, others, statuses, faults, ...inputs] = /** @type {number[][]} */ (parts);
  const measured = sum(weights), missed = sum(gaps), elsewhere = sum(others);
  /** @param {number} status */
  const absent = status => ({ value: null, status, share: 0 });

  if (!measured) return absent(Math.max(...faults) || STATUS.missing_input);
  const status = Math.max(...statuses, missed ? STATUS.partial : elsewhere ? STATUS.scaled : 0);
  if (status > STATUS.partial) return absent(status);

  /** @type {number[]} */
  const values = [];
  recipe.needs.forEach((node, i) => {
    values[node] = nodes[node] === "mean" ? weightedMean(inputs[i], weights) :
      sum(inputs[i]) * ((measured + missed + elsewhere) / (measured + missed));
  });
  const value = evaluate(nodes, recipe.node, values), [low, high] = recipe.limits ?? [];
  if (!isFinite(value)) return absent(STATUS.divide_by_zero);
  if (value < low || value > high) return absent(STATUS.out_of_range);
  return { value, status, share: measured / (measured + (missed || elsewhere)) };
}

/** @param {number} a @param {number} b */
const isClose = (a, b) => Math.abs(a - b) <= 1e-8 * Math.abs(b);

/**
 * A metric's subtotals are used only if together they give the library's own total. That rules out
 * whatever the library holds not to add up.
 * @param {Run} run @param {number} metric
 */
function addsUp(run, metric) {
  const known = resultOf(run.values[metric]);
  const ours = run.subtotals && addUp(run.subtotals, metric, { first: 0, end: run.points.length });
  if (!ours || ours.status !== known.status) return false;
  return ours.value === null || known.value === null ||
    (isClose(ours.value, known.value) && isClose(ours.share, known.share));
}

const addable = new Map(runs.map(run => [run, run.metrics.map((_, m) => addsUp(run, m))]));

/** @param {Run} run @param {Stretch} stretch  A row of no length falls after a cut at its time. */
const canCut = (run, { first, end }) =>
  !timed || !(run.points[first - 1]?.endsInInstant || run.points[end - 1].endsInInstant);

/**
 * @param {Run} run @param {number} metric @param {Stretch} stretch
 * @returns {Result | undefined}
 */
function totalOf(run, metric, stretch) {
  if (stretch.end - stretch.first === run.points.length) return resultOf(run.values[metric]);
  if (stretch.first === stretch.end || !run.subtotals || !addable.get(run)?.[metric] ||
      !canCut(run, stretch)) return undefined;
  return addUp(run.subtotals, metric, stretch);
}
