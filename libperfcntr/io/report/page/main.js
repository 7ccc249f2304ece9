// SPDX-License-Identifier: MIT
// Puts the page together.

function addHeader() {
  const sources = runs.map(run => run.source).join(" and ");

  document.title = `${sources} · perfcntr`;
  byId("source").textContent = sources;
  byId("simulated").hidden = !runs.some(run => run.simulated);
  for (const run of runs) {
    const gaps = run.gaps.length + run.unlistedGaps;
    const facts = add(byId("facts"), "p", labelled(run, [
      run.label && run.source,
      run.chip && (run.simulated ? `simulated ${run.chip}` : run.chip),
      counted(run.rows, rowName(run)),
      run.durationNs && `${number(run.durationNs / 1e9)} s`,
      run.lost && `${counted(run.lost, "sample")} lost`,
    ].filter(Boolean).join(" · ")));

    if (!gaps) continue;
    facts.append(" · ");
    add(facts, "a", counted(gaps, "gap")).href = `#gaps${run.label}`;
  }
  for (const caveat of data.caveats ?? []) {
    add(byId("facts"), "p", `${caveat[0].toUpperCase()}${caveat.slice(1)}.`, "warning");
  }
}

function addLegend() {
  /** @param {string} text @param {string} color */
  const addSwatch = (text, color) =>
    add(byId("legend"), "span", text, "swatch").style.setProperty("--swatch", `var(${color})`);

  for (const run of runs.filter(({ points }) => points[0]?.rows > 1)) {
    add(byId("legend"), "span", labelled(run, "A point is the mean of " +
        `${counted(run.points[0].rows, rowName(run))}, and the band their range.`));
  }
  if (data.changes) {
    addSwatch("A, filled", "--series");
    addSwatch("B", "--second");
  }
  for (const { color, mask } of MARKS) {
    const seen = data.statuses.filter((_, status) => mask & 1 << status &&
      runs.some(run => run.statusCounts[status] || (status === STATUS.lost && run.lost)));
    if (seen.length) addSwatch(seen.join(", "), color);
  }
  byId("axis").textContent = timed ? "s" : plural(rowName(runs[0]));
}

/** Every word must be there, in any order and any case. */
function filter() {
  const wanted = field("filter").value.trim(), words = wanted.toLowerCase().split(/\s+/);
  /** @param {string} text */
  const matches = text => words.every(word => text.toLowerCase().includes(word));
  const sections = [...document.querySelectorAll("section")];

  for (const section of sections) {
    section.hidden = !filters.get(section)?.(matches) && wanted !== "";
  }
  const nothing = sections.every(section => section.hidden);
  byId("nothing").textContent = nothing ? `Nothing matches “${wanted}”.` : "";
  byId("guide").hidden = nothing;
  byId("links").hidden = wanted !== "";
  drawVisible();
}

addHeader();
if (data.changes) addChanges(data.changes);
runs.filter(run => run.findings.length).forEach(addFindings);
runs.filter(hasNames).forEach(addScopes);
if (runs.every(hasWork)) {
  addLengths();
  runs.forEach(addLongest);
}
addMetrics();
runs.filter(run => run.gaps.length).forEach(addGaps);
addStatuses();
runs.forEach(addSummary);
addLegend();
listenToControls();
field("filter").oninput = filter;
showView();
