// SPDX-License-Identifier: MIT
// A chart for each metric, by category, and the tables that have a line for each.

/** @type {Record<string, string>} */
const BETTER = { higher: " Higher is better.", lower: " Lower is better." };
const PALETTE = ["#3b76f0", "#0d9c8c", "#9061e8", "#d9568f", "#4c9a2a", "#0c94c4"];

const metrics = runs[0].metrics;
const shownMetrics = data.changes?.map(change => change.metric) ?? [...metrics.keys()];

/** @param {number} m */
const textOfMetric = m =>
  [metrics[m].name, metrics[m].category, metrics[m].description, metrics[m].formula].join(" ");

/** @param {Element} parent @param {number} m */
function addMetricLink(parent, m) {
  const link = Object.assign(add(parent, "a"), { href: `#metric-${m}` });
  // On a narrow screen, a name breaks after an underscore.
  for (const word of metrics[m].name.split(/(?<=_)/)) {
    link.append(word);
    add(link, "wbr");
  }
}

/**
 * @param {Element} article @param {number} series @param {string} name @param {string} unit
 * @param {() => void} showTotals
 */
function addChart(article, series, name, unit, showTotals) {
  const plot = add(article, "div", "", "plot");
  const canvas = add(plot, "canvas"), cursor = add(plot, "div", "", "cursor");
  const chart = { series, unit, plot, canvas, cursor, showTotals, stale: true };

  cursor.hidden = true;
  plot.setAttribute("role", "application");
  plot.setAttribute("aria-label", `Chart of ${name}`);
  plot.setAttribute("aria-describedby", "keys");
  listenToPointers(chart);
  listenToKeys(chart);
  charts.push(chart);
}

/** @param {HTMLElement} parent @param {number} m */
function fillTotals(parent, m) {
  parent.replaceChildren();
  runs.forEach((run, index) => {
    const result = totalOf(run, m, view.stretches[index]), line = add(parent, "div");
    const text = labelled(run, withUnit(result?.value ?? null, metrics[m].unit, compact));
    const remark = result ? statusText(result) : "no total for this stretch";

    Object.assign(add(line, "data", text, "total"), { value: result?.value ?? "" })
      .title = withUnit(result?.value ?? null, metrics[m].unit);
    if (remark) add(line, "small", remark, "warning");
  });
}

/** @param {Element} card @param {number} m */
function addMetric(card, m) {
  const { name, unit, description, better, formula, unverified } = metrics[m];
  const reason = data.changes?.find(change => change.metric === m)?.reason;
  const article = Object.assign(add(card, "article"), { id: `metric-${m}` });
  const about = add(article, "div", "", "about"), heading = add(about, "div", "", "heading");

  add(heading, "h3", name);
  const totals = add(heading, "div", "", "totals");
  if (unverified) add(about, "p", "unverified formula", "warning");
  if (reason) add(about, "p", reason, "warning");
  add(about, "p", description + (BETTER[better] ?? ""));
  add(about, "code", formula);
  addChart(article, m, name, unit, () => fillTotals(totals, m));
}

function addMetrics() {
  const evidence = evidenceMetrics(), ordered = [...new Set([...evidence, ...shownMetrics])];
  /** @param {number} m */
  const categoryOf = m => evidence.includes(m) ? "Evidence" : metrics[m].category || "Metrics";
  const categories = [...new Set(ordered.map(categoryOf))]
    .sort((a, b) => Number(a === "Counters") - Number(b === "Counters"));

  categories.forEach((category, index) => {
    const section = addSection(byId("charts"), `category-${index}`, category);
    const card = add(section, "div", "", "card");
    const members = ordered.filter(m => categoryOf(m) === category);

    card.style.setProperty("--series", PALETTE[data.changes ? 0 : index % PALETTE.length]);
    for (const m of members) addMetric(card, m);
    filters.set(section, matches =>
      members.filter(m => !(byId(`metric-${m}`).hidden = !matches(textOfMetric(m)))).length);
  });
}

/** @param {Run} run */
function addSummary(run) {
  const title = labelled(run, "Summary of all rows");
  const section = addSection(byId("after"), `summary${run.label}`, title, labelled(run, "Summary"));
  /** @type {Column<number>[]} */
  const columns = [
    { heading: "Metric", words: true, key: m => metrics[m].name, fill: addMetricLink },
    { heading: "Unit", words: true, key: m => symbol(metrics[m].unit) },
    { heading: "Total", key: m => resultOf(run.values[m]).value,
      fill: (cell, m) => fillResult(cell, resultOf(run.values[m])) },
    ...["Mean", "Min", "Max", "p50", "p95"].map((heading, index) =>
      ({ heading, key: (/** @type {number} */ m) => run.statistics[m][index] })),
  ];
  const filter = addTable(section, title, columns, shownMetrics, undefined, Infinity);

  add(section, "p", "A ratio's total is the ratio of the sums. Rows without a value are skipped." +
      (run.exact ? "" : " Percentiles are within 0.1%."), "note");
  filters.set(section, matches => filter(m => matches(textOfMetric(m))));
}

/** @param {HTMLElement} cell @param {number | null} value @param {number | null} spread */
function fillFigure(cell, value, spread) {
  cell.textContent = number(value);
  if (spread !== null) add(cell, "small", `± ${number(spread)}`);
}

/** @param {Change} change  JSON has no infinity, which is what a change from 0 is. */
const sizeOf = ({ percent, verdict }) =>
  percent !== null ? Math.abs(percent) : verdict === "cannot be compared" ? null : Infinity;

/** @param {Change} change */
function changeText(change) {
  if (change.percent === null) return sizeOf(change) ? "from 0" : "–";
  return `${change.percent > 0 ? "+" : ""}${change.percent.toFixed(1)}%`;
}

/** @param {HTMLElement} cell @param {Change} change */
function fillVerdict(cell, change) {
  add(cell, "span", change.verdict, change.verdict);
  for (const remark of [statusText(change), change.reason, change.failure].filter(Boolean)) {
    add(cell, "small", remark, "warning");
  }
}

/** @param {Change[]} changes */
function addChanges(changes) {
  const section = addSection(byId("before"), "changes", "Changes from A to B", "Changes");
  /** @param {Change} change */
  const unitOf = ({ metric, per }) =>
    `${symbol(metrics[metric].unit)} ${per && `per ${per}`}`.trim();
  /** @type {Column<Change>[]} */
  const columns = [
    { heading: "Metric", words: true, key: change => metrics[change.metric].name,
      fill: (cell, change) => addMetricLink(cell, change.metric) },
    { heading: "Change", key: sizeOf, fill: (cell, change) => cell.append(changeText(change)) },
    { heading: "Verdict", words: true, key: change => change.verdict, fill: fillVerdict },
    { heading: "A", key: change => change.a, fill: (cell, c) => fillFigure(cell, c.a, c.aSpread) },
    { heading: "B", key: change => change.b, fill: (cell, c) => fillFigure(cell, c.b, c.bSpread) },
    { heading: "Unit", words: true, key: unitOf },
  ];
  const filter = addTable(section, "Changes", columns, changes, columns[1], 10);

  add(section, "p", "Over each whole run. ± is the standard deviation of the rows.", "note");
  filters.set(section, matches => filter(change => matches(textOfMetric(change.metric))));
}
