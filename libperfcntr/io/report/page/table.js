// SPDX-License-Identifier: MIT
// A table that sorts by any column, and shows a long list a part at a time.

/**
 * @template Item
 * @typedef {{ heading: string, words?: boolean, key: (item: Item) => number | string | null,
 *   fill?: (cell: HTMLElement, item: Item) => void }} Column  Without `fill`, it shows its key.
 */

const ROWS_AT_ONCE = 50;

/**
 * What has no value comes last either way.
 * @param {number | string | null} a @param {number | string | null} b @param {number} direction
 */
function compareKeys(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (a < b ? -1 : Number(a > b));
}

/**
 * @template Item
 * @param {Element} body @param {Column<Item>[]} columns @param {Item} item
 */
function addTableRow(body, columns, item) {
  const line = add(body, "tr");
  for (const { words, key, fill } of columns) {
    const cell = add(line, "td", "", words ? "words" : ""), value = key(item);
    if (fill) fill(cell, item);
    else cell.textContent = typeof value === "string" ? value : number(value);
  }
}

/**
 * @template Item
 * @param {Element} parent @param {string} label @param {Column<Item>[]} columns
 * @param {Item[]} items @param {Column<Item>} [sortedBy]
 * @returns {(wanted: (item: Item) => boolean) => number} Filters it, and says how many are left.
 */
function addTable(parent, label, columns, items, sortedBy, atOnce = ROWS_AT_ONCE) {
  const card = add(parent, "div", "", "card"), table = add(card, "table");
  const head = add(add(table, "thead"), "tr"), body = add(table, "tbody");
  const more = add(parent, "button", "", "more");
  let kept = items, direction = sortedBy?.words ? 1 : -1, limit = atOnce;

  const show = () => {
    const key = sortedBy?.key;
    const sorted = key ? [...kept].sort((a, b) => compareKeys(key(a), key(b), direction)) : kept;
    body.replaceChildren();
    for (const item of sorted.slice(0, limit)) addTableRow(body, columns, item);
    columns.forEach((column, index) => head.children[index].setAttribute(
      "aria-sort", column !== sortedBy ? "none" : direction > 0 ? "ascending" : "descending"));
    more.hidden = kept.length <= limit;
    more.textContent = `Show more (${number(limit)} of ${number(kept.length)})`;
  };
  for (const column of columns) {
    const cell = add(head, "th", "", column.words ? "words" : "");
    add(cell, "button", column.heading).onclick = () => {
      direction = column === sortedBy ? -direction : column.words ? 1 : -1;
      sortedBy = column;
      show();
    };
  }
  more.onclick = () => {
    limit *= 4;
    show();
  };
  table.setAttribute("aria-label", label);
  show();
  return wanted => {
    kept = items.filter(wanted);
    show();
    return kept.length;
  };
}

/** @param {HTMLElement} cell @param {Result} result */
function fillResult(cell, result) {
  cell.textContent = result.value === null ? "" : number(result.value);
  if (result.status) add(cell, "small", statusText(result), "warning");
}

/** @param {Run} run @returns {Column<{ values: Value[] }>[]} */
const metricColumns = run => run.metrics.map(({ name, unit }, m) => ({
  heading: unit ? `${name} (${symbol(unit)})` : name,
  key: item => resultOf(item.values[m]).value,
  fill: (cell, item) => fillResult(cell, resultOf(item.values[m])),
}));

/**
 * @template Item
 * @param {(item: Item) => string} key @returns {Column<Item>}
 */
const nameColumn = key => ({
  heading: "Name", words: true, key,
  fill: (cell, item) => Object.assign(cell, { textContent: key(item) }).classList.add("name"),
});
