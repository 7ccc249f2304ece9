// SPDX-License-Identifier: MIT
// Reading and zooming a chart with a mouse, fingers or keys.

/** In pixels. A shorter move is a tap. */
const SHORTEST_DRAG = 10;

/** @param {number} a @param {number} b @returns {Span} */
const between = (a, b) => ({ from: Math.min(a, b), to: Math.max(a, b) });

/** @param {Chart} chart */
function listenToPointers(chart) {
  const { plot } = chart;
  /** @type {Map<number, { startX: number, x: number, grabbed: number }>} */
  const down = new Map();
  let pinched = false;
  /** @param {number} x */
  const shareAt = x => {
    const { left, width } = plot.getBoundingClientRect();
    return Math.min(Math.max((x - left - LEFT) / (width - LEFT - RIGHT), 0), 1);
  };
  /** @param {number} x */
  const at = x => view.span.from + shareAt(x) * (view.span.to - view.span.from);
  // What each finger touched stays under it.
  const pinch = () => {
    const [a, b] = down.values(), length = (b.grabbed - a.grabbed) / (shareAt(b.x) - shareAt(a.x));
    if (length > 0 && isFinite(length)) zoomWithin(a.grabbed - shareAt(a.x) * length, length);
  };
  /** @param {PointerEvent} event */
  const read = ({ clientX: x, pointerId }) => {
    showCursor(between(down.get(pointerId)?.grabbed ?? at(x), at(x)));
    showReading(chart, at(x));
  };

  plot.onpointerdown = event => {
    const x = event.clientX;
    if (event.button) return;
    down.set(event.pointerId, { startX: x, x, grabbed: at(x) });
    pinched = down.size > 1;
    plot.setPointerCapture(event.pointerId);
    read(event);
  };
  plot.onpointermove = event => {
    const pointer = down.get(event.pointerId);
    if (pointer) pointer.x = event.clientX;
    if (down.size > 1) pinch();
    else if (!pinched || !pointer) read(event);
  };
  plot.onpointerup = ({ pointerId, clientX: x }) => {
    const pointer = down.get(pointerId);
    down.delete(pointerId);
    if (pointer && !pinched && Math.abs(x - pointer.startX) >= SHORTEST_DRAG) {
      zoom(between(pointer.grabbed, at(x)));
    }
  };
  plot.onpointercancel = event => {
    down.delete(event.pointerId);
    hideCursor();
  };
  // A finger leaves when it lifts, and that is when its reading can be seen.
  plot.onpointerleave = event => event.pointerType === "touch" || hideCursor();
  plot.ondblclick = () => zoom(whole);
}

/** Where the keys are on the axis. It is kept from one chart to the next. */
const keyboard = { at: whole.from, anchor: /** @type {number | undefined} */ (undefined) };

/** The middles of the points in view, in order. */
const stops = () => [...new Set(pointsIn(view.wanted).map(middleOf))].sort((a, b) => a - b);

/** @param {number} count  Of points; 0 only brings the place into view. */
function moveKeyboard(count) {
  const all = stops(), next = all.findIndex(stop => stop >= keyboard.at);
  const index = (next < 0 ? all.length - 1 : next) + count;
  if (Math.abs(count) === 1 && !(index in all) && isZoomed() && keyboard.anchor === undefined) {
    pan(count);
    const beyond = stops().filter(stop => (stop - keyboard.at) * count > 0);
    keyboard.at = beyond.at(count > 0 ? 0 : -1) ?? keyboard.at;
  } else {
    keyboard.at = all[Math.min(Math.max(index, 0), all.length - 1)] ?? keyboard.at;
  }
}

function keyboardSelection() {
  const { from, to } = between(keyboard.anchor ?? keyboard.at, keyboard.at);
  return enclose(pointsIn({ from, to: to + 0.25 }));
}

/** @param {KeyboardEvent} event @returns {boolean} Whether the key is one of ours. */
function obeyKey({ key, shiftKey }) {
  const page = Math.max(Math.round(stops().length / 10), 2);
  /** @type {Record<string, number>} */
  const moves = { ArrowLeft: -1, ArrowRight: 1, PageUp: -page, PageDown: page,
                  Home: -Infinity, End: Infinity };

  if (key in moves) {
    keyboard.anchor = shiftKey ? keyboard.anchor ?? keyboard.at : undefined;
    moveKeyboard(moves[key]);
    return true;
  }
  if (key === "Enter" && keyboard.anchor !== undefined) zoom(keyboardSelection());
  else if (key === "+" || key === "=") zoomBy(0.5, keyboard.at);
  else if (key === "-") zoomBy(2, keyboard.at);
  else if (key === "0" || key === "Escape") zoom(whole);
  else return false;
  keyboard.anchor = undefined;
  return true;
}

/** @param {Chart} chart */
function showKeyboard(chart) {
  moveKeyboard(0);
  showCursor(keyboardSelection());
  showReading(chart, keyboard.at);
}

/** @param {Chart} chart */
function listenToKeys(chart) {
  const { plot } = chart;
  plot.tabIndex = 0;
  plot.onfocus = () => plot.matches(":focus-visible") && showKeyboard(chart);
  plot.onblur = () => {
    keyboard.anchor = undefined;
    if (!charts.some(other => other !== chart && other.plot.matches(":active"))) hideCursor();
  };
  plot.onkeydown = event => {
    if (event.ctrlKey || event.metaKey || event.altKey || !obeyKey(event)) return;
    event.preventDefault();
    showKeyboard(chart);
  };
}

function listenToControls() {
  byId("zoom-in").onclick = () => zoomBy(0.5);
  byId("zoom-out").onclick = () => zoomBy(2);
  byId("earlier").onclick = () => pan(-1);
  byId("later").onclick = () => pan(1);
  byId("reset").onclick = () => zoom(whole);
  byId("range").onsubmit = event => {
    const [from, to] = ["from", "to"].map(id => field(id).valueAsNumber * (timed ? 1e9 : 1));
    event.preventDefault();
    zoom(between(Math.round(from), Math.round(to)));
  };
  onscroll = () => {
    const focused = charts.find(chart => chart.plot.matches(":focus-visible"));
    if (focused) showKeyboard(focused);
    else hideCursor();
    drawVisible();
  };
  onresize = matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
  onbeforeprint = () => charts.forEach(chart => draw(chart, view.span));
}
