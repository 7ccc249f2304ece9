// SPDX-License-Identifier: MIT
// Paints a chart: one series of each run, over the span in view.

/**
 * @typedef {{ series: number, unit: string, plot: HTMLElement, canvas: HTMLCanvasElement,
 *   cursor: HTMLElement, showTotals: () => void, stale: boolean }} Chart
 * @typedef {ReturnType<typeof cellOf>} Shown
 * @typedef {{ pen: CanvasRenderingContext2D, color: (name: string) => string, width: number,
 *   floor: number, x: (at: number) => number, y: (value: number) => number }} Surface
 * @typedef {{ left: number, right: number, narrow: boolean, from: number, last: number,
 *   low: number, high: number, min: number, max: number }} Step  One point, or if `narrow` all that
 *   fall on one column of pixels. The line comes in at `from`, spans the means `low` to `high`, and
 *   leaves at `last`. `min` and `max` are those of single rows.
 */

const LEFT = 46, RIGHT = 6, TOP = 6, BOTTOM = 18, LINE = 1.25;

/** @param {string[]} names */
const bits = (...names) => names.reduce((all, name) => all | 1 << STATUS[name], 0);
const MARKS = [
  { color: "--inexact", band: false, mask: bits("scaled", "partial") },
  { color: "--gap", band: true,
    mask: bits("asleep", "divide_by_zero", "missing_input", "out_of_range") },
  { color: "--fault", band: true, mask: bits("reset", "stolen", "lost") },
];

/** @param {number} span @param {number} parts  A round step that gives at most this many. */
function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return [1, 2, 2.5, 5, 10].map(n => n * power).find(step => step * parts >= span) ?? 10 * power;
}

/** @param {number} from @param {number} to @param {number} step */
function ticks(from, to, step) {
  const first = Math.ceil(from / step - 1e-9);
  const count = Math.floor(to / step + 1e-9) - first + 1;
  return Array.from({ length: count > 0 ? count : 0 }, (_, i) => (first + i) * step + 0);
}

/** @param {string} unit @param {Shown[]} shown @returns {[number, number, number]} */
function valueRange(unit, shown) {
  let low = 0, high = 0;
  for (const { hasValue, min, max } of shown) {
    if (hasValue) [low, high] = [Math.min(low, min), Math.max(high, max)];
  }
  if (unit === "percent" && !low && high <= 100) return [0, 100, 50];
  const step = roundStep(high - low || 1, 3);
  return [Math.floor(low / step) * step, Math.ceil((high - low ? high : 1) / step) * step, step];
}

/** @param {Surface} surface @param {[number, number, number]} range @param {Span} span */
function drawAxes({ pen, color, width, floor, x, y }, range, span) {
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.textAlign = "right";
  for (const value of ticks(...range)) {
    pen.fillStyle = color("--rule");
    pen.fillRect(LEFT, Math.round(y(value)), width - LEFT - RIGHT, 1);
    pen.fillStyle = color("--dim");
    pen.fillText(number(value, compact), LEFT - 6, y(value), LEFT - 6);
  }
  for (const at of ticks(span.from, span.to,
                         Math.ceil(roundStep(span.to - span.from, Math.max(2, width / 90))))) {
    pen.textAlign = x(at) > width - 24 ? "right" : "center";
    pen.fillText(timed ? `${exactSeconds(at)} s` : number(at), x(at), floor + 12);
  }
}

/** @param {number} x  The left edge of the screen's pixel that holds it. */
const snap = x => Math.floor(x * devicePixelRatio + 1e-6) / devicePixelRatio;

/** @param {Surface} surface @param {Shown[]} shown */
function drawMarks({ pen, color, floor, x }, shown) {
  for (const mark of MARKS) {
    const spans = shown
      .filter(({ point, statuses }) => (statuses | (point.lost ? bits("lost") : 0)) & mark.mask)
      .map(({ point }) => point).sort((a, b) => a.from - b.from);
    let painted = -Infinity;

    pen.fillStyle = color(mark.color);
    for (const { from, to } of spans) {
      const left = Math.max(snap(x(from)), painted), right = snap(Math.max(x(to), x(from) + 2));
      if (right <= left) continue;
      pen.globalAlpha = 0.22;
      if (mark.band) pen.fillRect(left, TOP, right - left, floor - TOP);
      pen.globalAlpha = 1;
      pen.fillRect(left, floor + 1, right - left, 3);
      painted = right;
    }
  }
}

/**
 * Merges the points that fall on one column of pixels, so that the cost of painting follows the
 * chart's width and not the number of points.
 * @param {Surface} surface @param {Shown[]} shown @returns {Step[]}
 */
function stepsOf({ x, width }, shown) {
  /** @type {Step[]} */
  const steps = [];
  let reached = NaN;

  for (const { point, hasValue, mean, min, max } of shown) {
    if (!hasValue) continue;
    const before = steps.at(-1), right = snap(x(point.to));
    const start = Math.min(snap(x(point.from)), width - RIGHT - 1);
    if (before?.narrow && start < before.right && right <= before.right) {
      before.last = mean;
      before.low = Math.min(before.low, mean);
      before.high = Math.max(before.high, mean);
      before.min = Math.min(before.min, min);
      before.max = Math.max(before.max, max);
    } else {
      const left = Math.min(Math.max(start, before?.right ?? start), width - RIGHT - 1);
      const least = snap(left + 1 / devicePixelRatio);
      steps.push({ left, right: Math.max(right, least), narrow: right <= least,
                   from: before && point.from === reached ? before.last : mean,
                   last: mean, low: mean, high: mean, min, max });
    }
    reached = point.to;
  }
  return steps;
}

/**
 * Steps, since a value belongs to its whole row. The line breaks wherever there is none. It is made
 * of rectangles, which a browser without a GPU paints far faster than a long path.
 * @param {Surface} surface @param {Shown[]} shown
 * @param {boolean} second  The run that is not filled.
 */
function drawSeries(surface, shown, second) {
  const { pen, color, y } = surface, steps = stepsOf(surface, shown);
  /** @param {number} left @param {number} right @param {number} a @param {number} b */
  const fill = (left, right, a, b, margin = 0) => pen.fillRect(
    left, Math.min(y(a), y(b)) - margin, right - left, Math.abs(y(a) - y(b)) + 2 * margin);

  pen.fillStyle = color(second ? "--second" : "--series");
  pen.globalAlpha = 0.13;
  if (!second) for (const { left, right, last } of steps) fill(left, right, 0, last);
  pen.globalAlpha = 0.5;
  for (const { left, right, min, max } of steps) if (min < max) fill(left, right, min, max);
  pen.globalAlpha = 1;
  for (const { left, right, narrow, from, last, low, high } of steps) {
    fill(left, narrow ? right : left + 1, Math.min(from, low), Math.max(from, high), LINE / 2);
    if (!narrow) fill(left + 1, right, last, last, LINE / 2);
  }
}

/** @param {Run} run @param {number} series @param {Span} span @returns {Shown[]} */
function shownIn(run, series, { from, to }) {
  /** @type {Shown[]} */
  const shown = [];

  run.points.forEach((point, index) => {
    if (middleOf(point) >= from && middleOf(point) <= to) shown.push(cellOf(run, series, index));
  });
  return shown;
}

/** @param {Chart} chart @param {Span} span */
function draw({ series, unit, canvas }, span) {
  const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
  if (!width || !pen) return;
  const shown = runs.map(run => shownIn(run, series, span)), all = shown[0].concat(shown[1] ?? []);
  const range = valueRange(unit, all), [low, high] = range, floor = height - BOTTOM;
  const style = getComputedStyle(canvas);
  /** @type {Surface} */
  const surface = {
    pen, width, floor,
    color: name => style.getPropertyValue(name),
    x: at => LEFT + (at - span.from) / (span.to - span.from) * (width - LEFT - RIGHT),
    y: value => floor - (value - low) / (high - low) * (floor - TOP),
  };

  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  drawAxes(surface, range, span);
  pen.rect(LEFT, 0, width - LEFT - RIGHT, height);
  pen.clip();
  drawMarks(surface, all);
  shown.forEach((cells, index) => drawSeries(surface, cells, index > 0));
}
