// SPDX-License-Identifier: MIT
// Paints a chart: one series of each run, over the span in view.

/**
 * @typedef {{ series: number, unit: string, plot: HTMLElement, canvas: HTMLCanvasElement,
 *   cursor: HTMLElement, showTotals: () => void, stale: boolean }} Chart
 * @typedef {ReturnType<typeof cellOf> & { point: Point }} Shown
 * @typedef {{ pen: CanvasRenderingContext2D, color: (name: string) => string, width: number,
 *   floor: number, x: (at: number) => number, y: (value: number) => number }} Surface
 */

const LEFT = 46, RIGHT = 6, TOP = 6, BOTTOM = 18;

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

/** @param {Surface} surface @param {Shown[]} shown */
function drawMarks({ pen, color, floor, x }, shown) {
  for (const mark of MARKS) {
    const band = new Path2D(), strip = new Path2D();
    for (const { point, statuses } of shown) {
      if (!((statuses | (point.lost ? bits("lost") : 0)) & mark.mask)) continue;
      const left = x(point.from), width = Math.max(x(point.to) - left, 2);
      if (mark.band) band.rect(left, TOP, width, floor - TOP);
      strip.rect(left, floor + 1, width, 3);
    }
    pen.fillStyle = color(mark.color);
    pen.globalAlpha = 0.22;
    pen.fill(band);
    pen.globalAlpha = 1;
    pen.fill(strip);
  }
}

/**
 * Steps, since a value belongs to its whole row. The line breaks wherever there is none.
 * @param {Surface} surface @param {Shown[]} shown
 * @param {boolean} second  The run that is not filled.
 */
function drawSeries({ pen, color, x, y }, shown, second) {
  const area = new Path2D(), extremes = new Path2D(), line = new Path2D();
  const ink = color(second ? "--second" : "--series");
  let reached;
  for (const { point, mean, min, max } of shown.filter(cell => cell.hasValue)) {
    const left = x(point.from), right = x(point.to), width = Math.max(right - left, 1);
    area.rect(left, Math.min(y(mean), y(0)), right - left, Math.abs(y(0) - y(mean)));
    if (min < max) extremes.rect(left, y(max), width, y(min) - y(max));
    line[point.from === reached ? "lineTo" : "moveTo"](left, y(mean));
    line.lineTo(right, y(mean));
    reached = point.to;
  }
  Object.assign(pen, { fillStyle: ink, strokeStyle: ink, lineWidth: 1.25, lineCap: "round",
                       lineJoin: "bevel", globalAlpha: 0.13 });
  if (!second) pen.fill(area);
  pen.globalAlpha = 0.5;
  pen.fill(extremes);
  pen.globalAlpha = 1;
  pen.stroke(line);
}

/** @param {Chart} chart @param {Span} span */
function draw({ series, unit, canvas }, span) {
  const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
  if (!width || !pen) return;
  const shown = runs.map(run => run.points.flatMap((point, index) =>
    middleOf(point) >= span.from && middleOf(point) <= span.to ?
      { point, ...cellOf(run, series, index) } : []));
  const range = valueRange(unit, shown.flat()), [low, high] = range, floor = height - BOTTOM;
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
  drawMarks(surface, shown.flat());
  shown.forEach((cells, index) => drawSeries(surface, cells, index > 0));
}
