// SPDX-License-Identifier: MIT
// The span that all charts show. It holds whole points, so that its totals are true.

/** @type {Chart[]} */
const charts = [];

/** `wanted` is what was asked for, so that small steps add up although `span` snaps to points. */
const view = { wanted: whole, span: whole, stretches: runs.map(run => stretchOf(run, whole)) };

/**
 * As for --from and --to, a point goes where its middle is.
 * @param {Run} run @param {Span} span @returns {Stretch}
 */
function stretchOf({ points }, span) {
  /** @param {number} at */
  const countBefore = at => points.filter(point => middleOf(point) < at).length;
  return { first: countBefore(span.from),
           end: span.to >= whole.to ? points.length : countBefore(span.to) };
}

/** @param {Point[]} points @param {number} at */
function nearestPoint(points, at) {
  /** @param {Point} point */
  const distance = point => Math.max(point.from - at, at - point.to);
  return points.reduce((best, point) => distance(point) < distance(best) ? point : best);
}

/** @param {Span} span */
const pointsIn = span => runs.flatMap(run => {
  const { first, end } = stretchOf(run, span);
  return run.points.slice(first, end);
});

/** @param {Run} run @param {Stretch} stretch */
function describeStretch(run, stretch) {
  const points = run.points.slice(stretch.first, stretch.end), { from, to } = enclose(points);
  if (!points.length) return "nothing in view";
  const rows = rowNumbers(run, points[0].first, points[points.length - 1].last);
  return timed && run.cuttable && canCut(run, stretch) ?
    `${rows}, as with --from ${exactSeconds(from)}s --to ${exactSeconds(to)}s` : rows;
}

const isZoomed = () =>
  runs.some((run, i) => view.stretches[i].end - view.stretches[i].first < run.points.length);

/** @param {string} id */
const field = id => /** @type {HTMLInputElement} */ (byId(id));

function showView() {
  const { from, to } = view.span;
  const extent = timed ? timeSpan(view.span) : `${number(from)} to ${number(to)}`;

  byId("zoomed").hidden = !isZoomed();
  byId("span").textContent = extent;
  byId("stretch").textContent = !isZoomed() ? "Totals are of all rows." : "Totals are of " +
    runs.map((run, i) => labelled(run, describeStretch(run, view.stretches[i]))).join("; ");
  field("from").value = timed ? exactSeconds(from) : `${from}`;
  field("to").value = timed ? exactSeconds(to) : `${to}`;
  for (const chart of charts) chart.showTotals();
  redraw();
}

/** @param {Span} wanted */
function zoom(wanted) {
  const points = runs.flatMap(run => run.points);
  if (!points.length) return;
  const span = pointsIn(wanted).length ? wanted : enclose([nearestPoint(points, middleOf(wanted))]);

  view.wanted = span;
  view.span = enclose(pointsIn(span));
  view.stretches = runs.map(run => stretchOf(run, span));
  hideCursor();
  showView();
}

/** @param {number} from @param {number} length  It is moved to lie within the run. */
function zoomWithin(from, length) {
  const start = Math.max(Math.min(from, whole.to - length), whole.from);
  zoom({ from: start, to: Math.min(start + length, whole.to) });
}

/** @param {number} factor  Above 1 shows more. */
function zoomBy(factor, around = middleOf(view.span)) {
  const before = pointsIn(view.wanted).length;
  let length = view.wanted.to - view.wanted.from;
  do {
    length *= factor;
    zoomWithin(around - length / 2, length);
  } while (factor > 1 && isZoomed() && pointsIn(view.wanted).length <= before);
}

/** @param {number} direction */
function pan(direction) {
  const length = view.wanted.to - view.wanted.from;
  const edge = direction > 0 ? view.span.to : view.span.from;
  const beyond = runs.flatMap(run => run.points)
    .filter(point => (middleOf(point) - edge) * direction > 0);
  if (!beyond.length) return;
  // Half a view, or as far as it takes to reach the next point.
  const reach = Math.abs(middleOf(nearestPoint(beyond, edge)) - middleOf(view.wanted));
  const step = pointsIn(view.wanted).length > 2 && reach < length ? length / 2 : reach;
  zoomWithin(view.wanted.from + direction * step, length);
}

/** Charts out of sight wait their turn, so that hundreds of them stay quick. */
function drawVisible() {
  const due = charts.filter(chart => {
    const { top, bottom, width } = chart.canvas.getBoundingClientRect();
    return chart.stale && width && bottom > -innerHeight / 2 && top < 1.5 * innerHeight;
  });
  for (const chart of due) {
    draw(chart, view.span);
    chart.stale = false;
  }
}

function redraw() {
  for (const chart of charts) chart.stale = true;
  drawVisible();
}

/** @param {Element} parent @param {string} text @param {Span} span @param {string} target */
function addZoomLink(parent, text, span, target = "metrics") {
  const link = Object.assign(add(parent, "a", text), { href: `#${target}` });
  link.onclick = () => zoom(span);
  return link;
}

/** @param {Span} span  With some of what came before and after. */
function withContext({ from, to }) {
  const margin = Math.max(4 * (to - from), 4 * (whole.to - whole.from) / runs[0].points.length);
  return { from: Math.max(from - margin, whole.from), to: Math.min(to + margin, whole.to) };
}
