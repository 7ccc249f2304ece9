// SPDX-License-Identifier: MIT
// What the page says about rows: their lengths, their names, their gaps and their statuses.

/** @type {Record<string, string>} */
const MEANINGS = {
  ok: "Exact.",
  scaled: "Measured for a share of the time, while other counters took turns, and scaled up.",
  partial: "Some of what it should cover is left out.",
  asleep: "The GPU was powered off for some or all of the time.",
  reset: "The counter was cleared.",
  stolen: "Something else changed what the counter counts.",
  lost: "Counts were not collected.",
  divide_by_zero: "The formula has no finite result, as when nothing was drawn to divide by.",
  missing_input: "Something that it needs was not measured here. For a total, it may also be " +
    "that the values do not add up.",
  out_of_range: "A percentage came out beyond 0 to 100: its formula does not fit these counts.",
};

/**
 * The sections that can be searched. Each hides what does not match, and says how much is left.
 * @type {Map<Element, (matches: (text: string) => boolean) => number>}
 */
const filters = new Map();

/** @param {Element} parent @param {string} id @param {string} title */
function addSection(parent, id, title, linkText = title) {
  const section = Object.assign(add(parent, "section"), { id });
  add(section, "h2", title);
  add(byId("links"), "a", linkText).href = `#${id}`;
  return section;
}

/** @param {Run} run  Whether each row is a piece of work, whose length says something. */
const hasWork = run => rowName(run) !== "row" && run.longest.length > 0;

/** @param {Run} run  Frames are all named "frame", which is not worth a table or a column. */
const hasNames = run => run.scopes.some(scope => scope.name !== run.kind);

function addLengths() {
  const noun = runs.every(run => run.kind === runs[0].kind) ? rowName(runs[0]) : "row";
  const section = addSection(byId("before"), "lengths", `${noun} time`);
  const article = add(add(section, "div", "", "card"), "article");
  const about = add(article, "div", "", "about");

  add(about, "h3", `Time of each ${noun}, in ms`);
  for (const run of runs) {
    const [mean, , max, p50, p95] = run.statistics[LENGTHS].map(value => withUnit(value, "ms"));
    add(about, "p", labelled(run, `Of all ${plural(noun)}: mean ${mean}, p50 ${p50}, p95 ${p95}, ` +
                                  `longest ${max}.`));
  }
  addChart(article, LENGTHS, `${noun} time`, "ms", () => {});
}

/** @param {Run} run */
function addLongest(run) {
  const title = labelled(run, `Longest ${plural(rowName(run))}`);
  /** @type {Column<Run["longest"][number]>[]} */
  const columns = [
    { heading: "Number", key: row => row.row, fill: (cell, row) =>
      addZoomLink(cell, number(row.row), withContext(spanOf(row)), "lengths") },
    { heading: "Time (ms)", key: row => (row.endNs - row.startNs) / 1e6 },
  ];
  if (run.timed) columns.push({ heading: "Start (s)", key: row => row.startNs / 1e9 });
  if (hasNames(run)) {
    columns.push(nameColumn(row => run.scopes[row.scope]?.name ?? ""));
  }
  addTable(addSection(byId("before"), `longest${run.label}`, title), title,
           [...columns, ...metricColumns(run)], run.longest, columns[1], 5);
}

/** @param {Run} run */
function addScopes(run) {
  const title = labelled(run, `${plural(rowName(run))} by name`);
  const section = addSection(byId("before"), `scopes${run.label}`, title);
  /** @type {Column<Run["scopes"][number]>[]} */
  const columns = [
    nameColumn(scope => scope.name),
    { heading: "Count", key: scope => scope.rows },
  ];
  if (run.durationNs) {
    columns.push({ heading: "Time (ms)", key: scope => scope.durationNs / 1e6 || null });
  }
  const filter = addTable(section, title, [...columns, ...metricColumns(run)], run.scopes,
                          columns[2], 12);

  add(section, "p", "Totals are of all rows, whatever the zoom." + (!run.unlistedRows ? "" :
    ` Only the first ${number(run.scopes.length)} names are listed, which leaves out ` +
    `${counted(run.unlistedRows, rowName(run))}.`), "note");
  filters.set(section, matches => filter(scope => matches(scope.name)));
}

/** @param {Gap} gap */
const causeOf = ({ status, dropped }) => status ?
  `${data.statuses[status]}: ${MEANINGS[data.statuses[status]]}` +
    (dropped ? ` ${counted(dropped, "sample")} dropped.` : "") :
  `${counted(dropped, "sample")} dropped. Longer rows hold their time and their counts.`;

/** @param {Gap} gap */
function affectedMetrics(gap) {
  const names = shownMetrics.filter(m => gap.hit[m] === "1").map(m => metrics[m].name);
  if (names.length > 1 && names.length === shownMetrics.length) return "all";
  return names.slice(0, 6).join(", ") + (names.length > 6 ? ` and ${names.length - 6} more` : "");
}

/** @param {Run} run */
function addGaps(run) {
  const title = labelled(run, "Gaps");
  const section = addSection(byId("after"), `gaps${run.label}`, title);
  /** @param {Gap} gap */
  const rowsOf = gap => rowNumbers(run, gap.firstRow, gap.lastRow);
  /** @type {Column<Gap>[]} */
  const columns = [
    { heading: "When", words: true, key: gap => spanOf(gap).from, fill: (cell, gap) => {
      addZoomLink(cell, timed ? timeSpan(spanOf(gap)) : rowsOf(gap), withContext(spanOf(gap)));
      if (timed) add(cell, "small", rowsOf(gap));
    } },
    { heading: "Cause", words: true, key: causeOf },
    { heading: "Metrics", words: true, key: affectedMetrics },
  ];
  addTable(section, title, columns, run.gaps, columns[0], 12);
  if (run.unlistedGaps) {
    add(section, "p", `${counted(run.unlistedGaps, "more gap")} not listed.`, "note");
  }
}

/** @param {HTMLElement} cell @param {number} status */
function fillStatus(cell, status) {
  const mark = MARKS.find(({ mask }) => mask & 1 << status);
  add(cell, "span", data.statuses[status], "swatch")
    .style.setProperty("--swatch", mark ? `var(${mark.color})` : "transparent");
}

function addStatuses() {
  const section = addSection(byId("after"), "statuses", "Statuses");
  /** @param {Run} run @returns {Column<number>} */
  const shareColumn = run => {
    const all = sum(run.statusCounts);
    return {
      heading: labelled(run, "Share"),
      key: status => run.statusCounts[status],
      fill: (cell, status) => cell.append(all ? percentage(run.statusCounts[status] / all) : "–"),
    };
  };
  addTable(section, "Statuses", [
    { heading: "Status", words: true, key: status => data.statuses[status], fill: fillStatus },
    ...runs.map(shareColumn),
    { heading: "Meaning", words: true, key: status => MEANINGS[data.statuses[status]] },
  ], [...data.statuses.keys()]);
  add(section, "p", "Shares are of all values in all rows. Beside a total, the share after " +
      "scaled is of the time that was measured, and after partial, of what it covers.", "note");
}
