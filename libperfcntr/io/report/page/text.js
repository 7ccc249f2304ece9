// SPDX-License-Identifier: MIT
// Numbers as words, and words as elements. Users' text reaches the page only through textContent.

const plain = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent @param {Tag} tag
 */
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(
    Object.assign(document.createElement(tag), { textContent: text, className }));
}

/** @param {number | null} value @param {Intl.NumberFormat} [format] */
function number(value, format) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size >= 1e15 || (size && size < 1e-4)) return value.toExponential(2);
  // SI, since "B" would read as bytes.
  return (format ?? (size >= 1000 ? plain : rounded)).format(value).replace("B", "G");
}

/** @param {string} unit */
const symbol = unit => unit === "percent" ? "%" : unit;

/** @param {number | null} value @param {string} unit @param {Intl.NumberFormat} [format] */
function withUnit(value, unit, format) {
  if (value === null) return "–";
  return `${number(value, format)} ${symbol(unit)}`.trim().replace(/ 1\//, "/")
    .replace(/(\d)([KMGT]) (Hz|bytes)/, (_, digit, prefix, base) =>
      `${digit} ${prefix.replace("K", "k")}${base === "Hz" ? base : "B"}`);
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${number(count)} ${count === 1 ? noun : plural(noun)}`;

/** @param {string} noun */
const plural = noun => noun + (noun.endsWith("s") ? "es" : "s");

/** @param {Run} run */
const rowName = run =>
  ["interval", "command", "simulation", "unit", "thread"].includes(run.kind) ? "row" : run.kind;

/** @param {Run} run @param {number} first @param {number} last */
const rowNumbers = (run, first, last) => first === last ? `${rowName(run)} ${number(first)}` :
  `${plural(rowName(run))} ${number(first)} to ${number(last)}`;

/** @param {number} ns */
const exactSeconds = ns => (ns / 1e9).toFixed(9).replace(/\.?0+$/, "");

/** @param {Span} span  Its ends get enough digits to tell them apart. */
function timeSpan({ from, to }) {
  const digits = Math.min(Math.max(Math.ceil(-Math.log10((to - from) / 1e9)) + 2, 3), 9);
  return [from, to].map(ns => `${+(ns / 1e9).toFixed(digits)} s`).join(" to ");
}

/** @param {number} share  It never rounds to nothing or to all. */
function percentage(share) {
  if (share > 0 && share < 0.001) return "under 0.1%";
  return `${share < 1 ? Math.min(+(100 * share).toFixed(1), 99.9) : 100}%`;
}

/** @param {{ status: number, share: number }} result */
function statusText({ status, share }) {
  if (status === STATUS.ok) return "";
  const hasShare = status <= STATUS.partial && share < 1;
  return data.statuses[status] + (hasShare ? ` ${percentage(share)}` : "");
}

/** @param {Run} run @param {string} text */
const labelled = (run, text) => run.label ? `${run.label}: ${text}` : text;
