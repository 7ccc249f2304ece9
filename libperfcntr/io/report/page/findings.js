// SPDX-License-Identifier: MIT
// What limits the GPU in each part of a run, with links to the part and to the evidence.

const FINDINGS_AT_FIRST = 3;

/** @param {string} name @returns {number[]} Its number, if it has a chart. */
const charted = name => shownMetrics.filter(m => metrics[m].name === name);

/** The metrics behind the findings that are shown at first. Their charts lead. */
function evidenceMetrics() {
  const leading = runs.flatMap(run => run.findings.slice(0, FINDINGS_AT_FIRST));
  return [...new Set(leading.flatMap(({ evidence }) => evidence.flatMap(e => charted(e.metric))))];
}

/**
 * A name's rows are scattered, so it leads to its line in the table of names, if it has one.
 * @param {Element} parent @param {Run} run @param {string} name
 */
function addNameLink(parent, run, name) {
  if (!hasNames(run) || !run.scopes.some(scope => scope.name === name)) {
    parent.append(name);
    return;
  }
  Object.assign(add(parent, "a", name), { href: `#scopes${run.label}` }).onclick = () => {
    // The field would drop a line break, and join the words around it.
    field("filter").value = name.replace(/\s/g, " ");
    filter();
  };
}

/** @param {Element} parent @param {Run} run @param {Finding} finding */
function addPartLink(parent, run, { scope, fromNs, toNs, isPhase, firstRow }) {
  if (scope && run.kind !== "frame") {
    addNameLink(parent, run, scope);
    return;
  }
  const times = { from: fromNs, to: toNs };
  const text = isPhase ? timeSpan(times) : rowNumbers(run, firstRow, firstRow);
  const span = timed ? times : !isPhase &&
    run.points.find(point => point.first <= firstRow && firstRow <= point.last);
  if (span) addZoomLink(parent, text, span);
  else parent.append(text);
}

/** @param {Element} parent @param {Evidence} evidence */
function addEvidence(parent, { metric, value, threshold, status }) {
  const line = add(parent, "p", "", "evidence"), [m] = charted(metric);
  if (m === undefined) add(line, "span", metric);
  else addMetricLink(line, m);

  const figure = add(line, "span");
  const under = threshold !== null && value < threshold;
  // Rounding must not give "60.0% under 60".
  add(figure, "b", `${(under ? Math.min(value, threshold - 0.1) : value).toFixed(1)}%`);
  if (threshold !== null) add(figure, "small", ` ${under ? "under" : "at least"} ${threshold}`);
  if (status) add(figure, "small", ` ${data.statuses[status]}`, "warning");
}

/** @param {Element} list @param {Run} run @param {Finding} finding */
function addFinding(list, run, finding) {
  const { summary, also, gpuNs, evidence, doubt, advice } = finding;
  const item = add(list, "li", "", "card finding");

  add(item, "h3", summary);
  const part = add(item, "p", "", "part");
  addPartLink(part, run, finding);
  if (gpuNs !== null && run.gpuNs) part.append(` · ${percentage(gpuNs / run.gpuNs)} of GPU time`);
  for (const each of evidence) addEvidence(item, each);
  if (also.length) add(item, "p", `Also signs of: ${also.join(", ")}.`);
  if (doubt) add(item, "p", doubt, "warning");
  add(item, "p", `Try: ${advice}`);
}

/** @param {Run} run */
function addFindings(run) {
  const section = addSection(byId("before"), `findings${run.label}`, labelled(run, "Findings"));
  const list = add(section, "ol"), rest = run.findings.slice(FINDINGS_AT_FIRST);
  const missing = new Set(run.findings.flatMap(finding => finding.missing));

  for (const finding of run.findings.slice(0, FINDINGS_AT_FIRST)) addFinding(list, run, finding);
  if (rest.length) {
    const more = add(section, "button", `Show ${rest.length} more, with less GPU time`, "more");
    more.onclick = () => {
      for (const finding of rest) addFinding(list, run, finding);
      list.children[FINDINGS_AT_FIRST].querySelector("a")?.focus();
      more.remove();
    };
  }
  add(section, "p", [
    missing.size && "These counters would settle more, and --preset overview has them: " +
      `${[...missing].join(", ")}.`,
    run.moreFindings && `perfcntr-cli explain goes beyond these ${run.findings.length} parts.`,
    "The thresholds are fitted to a few published runs, and not validated.",
  ].filter(Boolean).join(" "), "note");
}
