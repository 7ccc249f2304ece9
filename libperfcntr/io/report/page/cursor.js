// SPDX-License-Identifier: MIT
// The place that is being read: a line through all charts, and the values there.

/** @param {Span} span */
function showCursor({ from, to }) {
  const length = view.span.to - view.span.from, inside = `(100% - ${LEFT + RIGHT}px)`;
  for (const { cursor } of charts) {
    cursor.hidden = false;
    cursor.style.left = `calc(${LEFT}px + ${inside} * ${(from - view.span.from) / length})`;
    cursor.style.width = `calc(${inside} * ${(to - from) / length})`;
  }
}

function hideCursor() {
  byId("tooltip").hidden = true;
  for (const { cursor } of charts) cursor.hidden = true;
}

/** @param {Run} run @param {Chart} chart @param {number} at */
function describePoint(run, { series, unit }, at) {
  const point = run.points.length ? nearestPoint(run.points, at) : undefined;
  // A short row between long pauses may be narrower than anyone can aim.
  const slack = (view.span.to - view.span.from) / 200;
  if (!point || at < point.from - slack || at > point.to + slack) return "not measured";
  const { statuses, hasValue, mean, min, max } = cellOf(run, series, run.points.indexOf(point));
  const rows = rowNumbers(run, point.first, point.last);
  return [
    hasValue ? withUnit(mean, unit) : "no value",
    point.rows > 1 && hasValue && `mean; from ${number(min)} to ${number(max)}`,
    data.statuses.filter((_, status) => status && statuses & 1 << status).join(", "),
    point.lost && `${counted(point.lost, "sample")} lost`,
    point.undrained && "not drained",
    timed ? `${rows}, ${timeSpan(point)}` : rows,
    run.scopes[point.scope]?.name,
  ].filter(Boolean).join("\n");
}

/**
 * The tooltip keeps off the chart, where a finger would hide it, and within the screen.
 * @param {Chart} chart @param {number} at
 */
function showReading(chart, at) {
  const tooltip = byId("tooltip"), margin = 6, plot = chart.plot.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const share = (at - view.span.from) / (view.span.to - view.span.from);
  /** @param {number} wanted @param {number} room */
  const fit = (wanted, room) => `${Math.max(Math.min(wanted, room - margin), margin)}px`;

  tooltip.hidden = false;
  tooltip.textContent = runs.map(run => labelled(run, describePoint(run, chart, at))).join("\n");
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = fit(plot.left + LEFT + share * (plot.width - LEFT - RIGHT) - width / 2,
                           clientWidth - width);
  tooltip.style.top = fit(plot.top - height > margin ? plot.top - height : plot.bottom,
                          clientHeight - height);
}
