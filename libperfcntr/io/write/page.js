// SPDX-License-Identifier: MIT
// Draws the data that html.c writes. Users' text reaches the page only through textContent.
"use strict";

const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const PALETTE = ["#3b76f0", "#0d9c8c", "#9061e8", "#d9568f", "#4c9a2a", "#0c94c4"];
const BETTER = { higher: " Higher is better.", lower: " Lower is better." };
const LEFT = 46, RIGHT = 6, TOP = 6, BOTTOM = 16;

const bits = (...names) => names.reduce((all, name) => all | 1 << data.statuses.indexOf(name), 0);
const MARKS = [
  { color: "--inexact", label: "scaled or partial", mask: bits("scaled", "partial") },
  { color: "--gap", label: "no value", mask: bits("asleep", "divide_by_zero", "missing_input") },
  { color: "--fault", label: "reset, stolen or lost", mask: bits("reset", "stolen", "lost") },
];

// A point is one row or several, and spans from..to in seconds, or else in rows.
let rowsSoFar = 0;
const points = data.points.map(([first, last, rows, start, end, lost, undrained, scope]) => {
  const [from, to] = data.timed ? [start / 1e9, end / 1e9] : [rowsSoFar, rowsSoFar + rows];
  rowsSoFar += rows;
  return { first, last, rows, from, to, lost, undrained, scope };
});
const whole = { from: 0, to: points.at(-1)?.to || 1 };
const charts = [];
let view = whole;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(
    Object.assign(document.createElement(tag), { textContent: text, className }));
}

const plain = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function number(value, format) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size >= 1e15 || (size && size < 1e-4)) return value.toExponential(2);
  // SI, since "B" would read as bytes.
  return (format ?? (size >= 1000 ? plain : rounded)).format(value).replace("B", "G");
}

const symbol = unit => unit === "percent" ? "%" : unit;
const withUnit = (value, unit, format) => `${number(value, format)} ${symbol(unit)}`.trim()
  .replace(/ 1\//, "/").replace(/([KMGT]) (Hz|bytes)/, (_, prefix, base) =>
    ` ${prefix.replace("K", "k")}${base === "Hz" ? base : "B"}`);
const position = x => data.timed ? `${+x.toPrecision(7)} s` : number(x);
const rowName = data.frames ? "frame" : "row";

function cellOf(metric, index) {
  const [statuses, mean, min = mean, max = mean] = metric.cells[index];
  return { statuses: statuses | (points[index].lost ? bits("lost") : 0), mean, min, max };
}

// A round step that cuts a span into at most this many parts.
function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return [1, 2, 2.5, 5, 10].map(n => n * power).find(step => step * parts >= span) ?? 10 * power;
}

function ticks(from, to, step) {
  const first = Math.ceil(from / step - 1e-9);
  const count = Math.floor(to / step + 1e-9) - first + 1;
  return Array.from({ length: count > 0 ? count : 0 }, (_, i) => (first + i) * step + 0);
}

function valueRange(metric, shown) {
  let low = 0, high = 0;
  for (const { mean, min, max } of shown) {
    if (mean !== undefined) [low, high] = [Math.min(low, min), Math.max(high, max)];
  }
  if (metric.unit === "percent" && !low && high <= 100) return [0, 100, 50];
  const step = roundStep(high - low || 1, 3);
  return [Math.floor(low / step) * step, Math.ceil((high - low ? high : 1) / step) * step, step];
}

function drawAxes(pen, style, width, height, x, y, range) {
  pen.font = "10px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.textAlign = "right";
  for (const value of ticks(...range)) {
    pen.fillStyle = style.getPropertyValue("--rule");
    pen.fillRect(LEFT, Math.round(y(value)), width - LEFT - RIGHT, 1);
    pen.fillStyle = style.getPropertyValue("--dim");
    pen.fillText(number(value, compact), LEFT - 6, y(value));
  }
  const step = roundStep(view.to - view.from, Math.max(2, width / 90));
  for (const at of ticks(view.from, view.to, data.timed ? step : Math.ceil(step))) {
    pen.textAlign = x(at) > width - 24 ? "right" : "center";
    pen.fillText(position(at), x(at), height - 5);
  }
}

function drawMarks(pen, style, shown, x, floor) {
  for (const { color, mask } of MARKS) {
    const band = new Path2D(), strip = new Path2D();
    for (const { point, statuses } of shown.filter(cell => cell.statuses & mask)) {
      const left = x(point.from), width = Math.max(x(point.to) - left, 2);
      if (!(statuses & mask & MARKS[0].mask)) band.rect(left, TOP, width, floor - TOP);
      strip.rect(left, floor + 1, width, 3);
    }
    pen.fillStyle = style.getPropertyValue(color);
    pen.globalAlpha = 0.22;
    pen.fill(band);
    pen.globalAlpha = 1;
    pen.fill(strip);
  }
}

// Steps, since a value belongs to its whole row. The line breaks wherever there is none.
function drawSeries(pen, color, shown, x, y) {
  const area = new Path2D(), extremes = new Path2D(), line = new Path2D();
  let reached;
  for (const { point, mean, min, max } of shown.filter(cell => cell.mean !== undefined)) {
    const left = x(point.from), right = x(point.to), width = Math.max(right - left, 1);
    area.rect(left, Math.min(y(mean), y(0)), right - left, Math.abs(y(0) - y(mean)));
    extremes.rect(left, y(max), width, y(min) - y(max));
    line[point.from === reached ? "lineTo" : "moveTo"](left, y(mean));
    line.lineTo(right, y(mean));
    reached = point.to;
  }
  Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth: 1.25, lineCap: "round",
                       lineJoin: "round", globalAlpha: 0.13 });
  pen.fill(area);
  pen.globalAlpha = 0.5;
  pen.fill(extremes);
  pen.globalAlpha = 1;
  pen.stroke(line);
}

const toPixel = (at, width) =>
  LEFT + (at - view.from) / (view.to - view.from) * (width - LEFT - RIGHT);

function draw({ metric, canvas, color }) {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width) return;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d"), style = getComputedStyle(canvas);
  const shown = points.map((point, index) => ({ point, ...cellOf(metric, index) }))
    .filter(({ point }) => point.to >= view.from && point.from <= view.to);
  const range = valueRange(metric, shown), [low, high] = range, floor = height - BOTTOM;
  const x = at => toPixel(at, width);
  const y = value => floor - (value - low) / (high - low) * (floor - TOP);

  pen.scale(devicePixelRatio, devicePixelRatio);
  drawAxes(pen, style, width, height, x, y, range);
  pen.rect(LEFT, 0, width - LEFT - RIGHT, height);
  pen.clip();
  drawMarks(pen, style, shown, x, floor);
  drawSeries(pen, color, shown, x, y);
}

// Charts out of sight wait their turn, so that hundreds of them stay quick.
function drawAll(force) {
  for (const chart of charts) {
    const { top, bottom } = chart.canvas.getBoundingClientRect();
    chart.stale ||= force;
    if (chart.stale && bottom > -innerHeight && top < Math.max(2 * innerHeight, 4000)) {
      draw(chart);
      chart.stale = false;
    }
  }
}

function zoom(to) {
  view = to;
  $("reset").hidden = view === whole;
  $("reset").textContent = `${position(+view.from.toPrecision(4))} to ` +
                           `${position(+view.to.toPrecision(4))}: show all`;
  showCursor();
  drawAll(true);
}

function showCursor(from, to = from) {
  const width = Math.max(...charts.map(chart => chart.canvas.clientWidth));
  for (const { cursor } of charts) {
    cursor.hidden = from === undefined;
    cursor.style.left = `${toPixel(Math.min(from, to), width)}px`;
    cursor.style.width = `${Math.abs(toPixel(to, width) - toPixel(from, width))}px`;
  }
}

function describePoint(metric, at) {
  const index = points.findIndex(point => at <= point.to), point = points[index];
  if (!point || at < point.from) return "not measured";
  const { mean, min, max } = cellOf(metric, index);
  const reasons = data.statuses.filter((_, bit) => bit && metric.cells[index][0] & 1 << bit);
  const rows = point.first === point.last ? `${rowName} ${number(point.first)}` :
    `${rowName}s ${number(point.first)} to ${number(point.last)}`;
  return [
    mean === undefined ? "no value" : withUnit(mean, metric.unit),
    point.rows > 1 && mean !== undefined && `mean; from ${number(min)} to ${number(max)}`,
    reasons.join(", "),
    point.lost && `${number(point.lost)} samples lost`,
    point.undrained && "not drained",
    point.scope,
    data.timed ? `${rows}, ${position(point.from)} to ${position(point.to)}` : rows,
  ].filter(Boolean).join("\n");
}

function showTooltip(text, event) {
  const tooltip = Object.assign($("tooltip"), { textContent: text, hidden: false });
  const flip = event.clientX + tooltip.offsetWidth + 32 > innerWidth;
  tooltip.style.left = `${event.clientX + (flip ? -tooltip.offsetWidth - 12 : 12)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 12, innerHeight - tooltip.offsetHeight - 4)}px`;
}

function listen(plot, metric) {
  let anchor;
  const at = event => {
    const { left, width } = plot.getBoundingClientRect();
    const share = (event.clientX - left - LEFT) / (width - LEFT - RIGHT);
    return view.from + Math.min(Math.max(share, 0), 1) * (view.to - view.from);
  };
  plot.onpointerdown = event => {
    anchor = at(event);
    if (event.isTrusted) plot.setPointerCapture(event.pointerId);
  };
  plot.onpointermove = event => {
    showCursor(anchor ?? at(event), at(event));
    showTooltip(describePoint(metric, at(event)), event);
  };
  plot.onpointerup = event => {
    const [from, to] = [anchor, at(event)].sort((a, b) => a - b);
    anchor = undefined;
    if (to - from > Math.max((view.to - view.from) / 200, whole.to * 1e-6)) zoom({ from, to });
  };
  plot.onpointerleave = () => {
    anchor = undefined;
    $("tooltip").hidden = true;
    showCursor();
  };
  plot.ondblclick = () => zoom(whole);
}

function addChart(card, metric, color) {
  const article = add(card, "article"), about = add(article, "div", "", "about");
  const heading = add(about, "div", "", "heading"), plot = add(article, "div", "", "plot");
  const warnings = [metric.status !== "ok" && metric.status,
                    metric.unverified && "unverified formula"].filter(Boolean);

  article.id = `metric-${data.metrics.indexOf(metric)}`;
  article.style.setProperty("--series", color);
  add(heading, "h3", metric.name);
  add(heading, "span", metric.total === null ? "–" : withUnit(metric.total, metric.unit, compact),
      "total").title = "Over the whole run";
  if (warnings.length) add(about, "p", warnings.join(", "), "warning");
  add(about, "p", metric.description + (BETTER[metric.better] ?? ""));
  add(about, "code", metric.formula);
  const canvas = add(plot, "canvas"), cursor = add(plot, "div", "", "cursor");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", metric.name);
  cursor.hidden = true;
  listen(plot, metric);
  charts.push({ metric, article, canvas, cursor, color, line: addSummary(metric, article.id) });
}

function addSummary(metric, id) {
  const line = add(document.querySelector("tbody"), "tr");
  add(add(line, "td"), "a", metric.name).href = `#${id}`;
  add(line, "td", symbol(metric.unit));
  for (const key of ["total", "mean", "min", "max", "p50", "p95"]) {
    add(line, "td", number(metric[key]));
  }
  add(line, "td", metric.status === "ok" ? "" : metric.status, "warning");
  return line;
}

function addCategories() {
  const categoryOf = metric => metric.category || "Metrics";
  const categories = [...new Set(data.metrics.map(categoryOf))]
    .sort((a, b) => (a === "Counters") - (b === "Counters"));
  categories.forEach((category, index) => {
    const section = Object.assign(add($("charts"), "section"), { id: `category-${index}` });
    add($("links"), "a", category).href = `#${section.id}`;
    add(section, "h2", category);
    const card = add(section, "div", "", "card");
    for (const metric of data.metrics.filter(each => categoryOf(each) === category)) {
      addChart(card, metric, PALETTE[index % PALETTE.length]);
    }
  });
  add($("links"), "a", "Summary").href = "#summary";
}

function filter() {
  const wanted = $("filter").value.toLowerCase();
  for (const { metric, article, line } of charts) {
    article.hidden = line.hidden = !`${metric.name} ${metric.category}`.toLowerCase()
      .includes(wanted);
  }
  for (const section of $("charts").children) {
    section.hidden = !section.querySelector("article:not([hidden])");
  }
  drawAll(true);
}

function addHeader() {
  const seen = data.metrics.reduce(
    (all, metric) => metric.cells.reduce((more, cell) => more | cell[0], all),
    data.lost ? bits("lost") : 0);

  document.title = `${data.source} · perfcntr`;
  $("source").textContent = data.source;
  $("facts").textContent = [
    data.chip,
    `${number(data.rows)} ${rowName}${data.rows === 1 ? "" : "s"}`,
    data.duration_ns && `${number(data.duration_ns / 1e9)} s`,
    data.lost && `${number(data.lost)} samples lost`,
  ].filter(Boolean).join(" · ");
  if (data.simulated) {
    Object.assign($("simulated"), { hidden: false, textContent: "Simulated, not a real GPU" });
  }
  $("legend").textContent = "Drag across a chart to zoom." + (points[0]?.rows > 1 ?
    ` A point is the mean of ${number(points[0].rows)} ${rowName}s, and the band their range.` : "");
  for (const { color, label } of MARKS.filter(mark => mark.mask & seen)) {
    add($("legend"), "span", label).style.setProperty("--swatch", `var(${color})`);
  }
  if (!data.metrics.every(metric => metric.exact)) {
    $("footnote").append(" Percentiles are within 0.1%.");
  }
}

addHeader();
addCategories();
drawAll(true);
$("filter").oninput = filter;
$("reset").onclick = () => zoom(whole);
onscroll = () => drawAll(false);
onresize = matchMedia("(prefers-color-scheme: dark)").onchange = () => drawAll(true);
onbeforeprint = () => charts.forEach(draw);
