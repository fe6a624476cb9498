// SPDX-License-Identifier: MIT
// The cursor and the zoom that all plots share, for a mouse, a finger and the keyboard.
"use strict";

// A plot is { area, tracks, draw(width), rowAt(event, time), rowBox(row), show(column, row) }.
const plots = new Set();
const viewWatchers = [];
const tip = html("div", { id: "tip", role: "status", hidden: "" });
const cursor = { plot: null, row: 0, time: null };

const FEWEST_STEPS = 4;
const leastSpan = FEWEST_STEPS * Math.min(...timelines.map(({ edges, steps }) => (edges[steps] - edges[0]) / steps));

// The steps under the cursor, or null past the track's ends.
function columnUnder(track, width, time) {
  const { timeline } = track;
  if (time == null || time < timeline.edges[0] || time > timeline.edges.at(-1)) return null;
  return columnAt(track, stepAt(timeline, time), columnSize(timeline, width));
}
const cursorColumn = () => columnUnder(cursor.plot.tracks[cursor.row], cursor.plot.width, cursor.time);

function shade(plot, from, to) {
  plot.band.hidden = from == null;
  plot.band.style.left = `${100 * fractionOf(from)}%`;
  plot.band.style.width = `${100 * (fractionOf(to) - fractionOf(from))}%`;
}

// The tip stands below its row, where it hides neither the value nor is under the finger.
function placeTip({ plot, row, time }) {
  const box = plot.rowBox(row), page = document.documentElement;
  tip.style.left = "0";
  const left = box.left + box.width * fractionOf(time) - tip.offsetWidth / 2;
  const below = box.bottom + 6 + tip.offsetHeight <= innerHeight || box.top < tip.offsetHeight + 60;
  tip.style.left = `${scrollX + clamp(left, 4, page.clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${scrollY + (below ? box.bottom + 6 : box.top - 6 - tip.offsetHeight)}px`;
}

function drawCursor() {
  const column = cursor.plot && cursorColumn();
  for (const plot of plots) {
    shade(plot, column?.from, column?.to);
    plot.show(column, plot === cursor.plot ? cursor.row : null);
  }
  tip.hidden = !column;
  if (!column) return;
  tip.replaceChildren(...describe(cursor.plot.tracks[cursor.row], column));
  placeTip(cursor);
}

// The cursor rests on its column's highest step, so that zooming in leads to a peak.
function moveCursor(plot, row, time) {
  const { edges } = plot.tracks[row].timeline;
  Object.assign(cursor, { plot, row, time: clamp(time, edges[0], edges.at(-1)) });
  const { peak } = cursorColumn();
  cursor.time = (edges[peak] + edges[peak + 1]) / 2;
}

function hideCursor() {
  cursor.plot = null;
  drawCursor();
}

let stale = false;
function redraw() {
  stale = false;
  for (const plot of plots) plot.width = plot.area.clientWidth || 500;
  for (const plot of plots) plot.draw(plot.width);
  for (const watcher of viewWatchers) watcher();
  drawCursor();
}

function redrawSoon() {
  if (!stale) requestAnimationFrame(() => stale && redraw());
  stale = true;
}

let remembering;
function setView(from, to) {
  const span = clamp(to - from, Math.min(leastSpan || 1e-9, run.to - run.from), run.to - run.from);
  view.from = clamp((from + to - span) / 2, run.from, run.to - span);
  view.to = view.from + span;
  if (span >= (run.to - run.from) * (1 - 1e-9)) Object.assign(view, run);
  clearTimeout(remembering);
  remembering = setTimeout(() => remember("time", isZoomed() ? `${+view.from.toFixed(9)}-${+view.to.toFixed(9)}` : null), 100);
  redrawSoon();
}

const cursorInView = () => cursor.time != null && cursor.time >= view.from && cursor.time <= view.to;
const zoom = (factor, around = cursorInView() ? cursor.time : timeAt(0.5)) =>
  setView(around - (around - view.from) / factor, around + (view.to - around) / factor);
const pan = (fraction) => setView(timeAt(fraction), timeAt(1 + fraction));
const showWholeRun = () => setView(run.from, run.to);

// The keyboard

function goTo(plot, time) {
  moveCursor(plot, cursor.row, time);
  const { from, to } = cursorColumn();
  if (!cursorInView()) pan((cursor.time < view.from ? from - view.from : to - view.to) / (view.to - view.from));
}

function stepBy(plot, columns) {
  const { timeline } = plot.tracks[cursor.row];
  const step = clamp(stepAt(timeline, cursor.time) + columns * columnSize(timeline, plot.width), 0, timeline.steps - 1);
  goTo(plot, (timeline.edges[step] + timeline.edges[step + 1]) / 2);
}

function changeRow(plot, by) {
  const row = clamp(cursor.row + by, 0, plot.tracks.length - 1), { edges } = plot.tracks[row].timeline;
  const box = plot.rowBox(row);
  Object.assign(cursor, { row, time: clamp(cursor.time, edges[0], edges.at(-1)) });
  scrollBy(0, Math.max(box.bottom + 20 - innerHeight, 0) + Math.min(box.top - 100, 0));
}

function turnPage(plot, fraction) {
  const at = fractionOf(cursor.time);
  pan(fraction);
  moveCursor(plot, cursor.row, timeAt(at));
}

const KEYS = {
  ArrowLeft: (plot, far) => stepBy(plot, far ? -10 : -1),
  ArrowRight: (plot, far) => stepBy(plot, far ? 10 : 1),
  ArrowUp: (plot) => changeRow(plot, -1),
  ArrowDown: (plot) => changeRow(plot, 1),
  Home: (plot) => goTo(plot, run.from),
  End: (plot) => goTo(plot, run.to),
  PageUp: (plot) => turnPage(plot, -0.8),
  PageDown: (plot) => turnPage(plot, 0.8),
  "+": () => zoom(2),
  "=": () => zoom(2),
  "-": () => zoom(0.5),
  0: showWholeRun,
  Escape: hideCursor,
};

function enter(plot) {
  if (cursor.plot !== plot) moveCursor(plot, 0, cursorInView() ? cursor.time : view.from);
  drawCursor();
}

function pressKey(plot, event) {
  const vertical = event.key === "ArrowUp" || event.key === "ArrowDown";
  if (!KEYS[event.key] || event.ctrlKey || event.altKey || event.metaKey || (vertical && plot.tracks.length < 2)) return;
  event.preventDefault();
  enter(plot);
  KEYS[event.key](plot, event.shiftKey);
  drawCursor();
}

// Pointers. A mouse drags out the time to zoom in on, or with Shift moves the view. One finger moves
// a zoomed view and two zoom it: each keeps the time under it where it came down.

const DRAG_PIXELS = 5;

function followPointers(plot) {
  const { area } = plot, pressed = new Map();
  const across = ({ clientX }) => (clientX - area.getBoundingClientRect().left) / area.clientWidth;
  const timeOf = (event) => timeAt(clamp(across(event), 0, 1));
  const point = (event) => {
    moveCursor(plot, plot.rowAt(event, timeOf(event)), timeOf(event));
    drawCursor();
  };
  const pinch = (a, b) => {
    const span = (b.time - a.time) / (b.at - a.at);
    if (span > 0 && Number.isFinite(span)) setView(a.time - a.at * span, a.time + (1 - a.at) * span);
  };
  const drag = (event, press) => {
    if (pressed.size > 1) {
      pinch(...pressed.values());
    } else if (press.selects) {
      tip.hidden = true;
      for (const other of plots) shade(other, Math.min(press.time, timeOf(event)), Math.max(press.time, timeOf(event)));
    } else if (isZoomed()) {
      pan((press.time - timeAt(press.at)) / (view.to - view.from));
    } else {
      point(event);
    }
  };
  fill(area, {
    pointerdown(event) {
      if (event.button) return;
      pressed.set(event.pointerId, { x: event.clientX, at: across(event), time: timeOf(event),
        selects: event.pointerType === "mouse" && !event.shiftKey });
      area.setPointerCapture(event.pointerId);
      point(event);
    },
    pointermove(event) {
      const press = pressed.get(event.pointerId);
      if (press) Object.assign(press, { at: across(event), moved: press.moved || Math.abs(event.clientX - press.x) > DRAG_PIXELS });
      if (press?.moved) drag(event, press);
      // A page that scrolls under a resting mouse must not take the cursor from the keyboard.
      else if (event.movementX || event.movementY || !cursor.plot) point(event);
    },
    pointerup(event) {
      const press = pressed.get(event.pointerId);
      pressed.delete(event.pointerId);
      if (!press?.moved || !press.selects) return;
      cursor.plot = cursor.time = null;
      setView(Math.min(press.time, timeOf(event)), Math.max(press.time, timeOf(event)));
    },
    pointercancel(event) {
      pressed.delete(event.pointerId);
      hideCursor();
    },
    pointerleave(event) {
      if (event.pointerType !== "mouse" || cursor.plot !== plot || area.matches(":focus-visible")) return;
      // The buttons zoom around a tap, but not around where the mouse happened to leave.
      cursor.time = null;
      hideCursor();
    },
    dblclick: showWholeRun,
  }, []);
  // A wheel alone scrolls the page. A touchpad's pinch comes as a wheel with Control.
  area.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) zoom(2 ** (-clamp(event.deltaY, -30, 30) / 45), timeOf(event));
    else if (isZoomed() && Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / area.clientWidth);
    else return;
    event.preventDefault();
  }, { passive: false });
}

const widthWatcher = new ResizeObserver(() => {
  if ([...plots].some(({ area, width }) => area.clientWidth !== width)) redrawSoon();
});

// `area` spans the view from its left edge to its right. `rowAt` gives the index of the track that a
// pointer is on, `rowBox` where that track is, and `show` is told of the cursor's column and row.
function addPlot(plot, label) {
  plot.band = html("div", { class: "cursor", hidden: "" });
  fill(plot.area, {
    tabindex: 0, role: "application", "aria-label": label, "aria-describedby": "tip",
    focus: () => enter(plot),
    blur: () => cursor.plot === plot && hideCursor(),
    keydown: (event) => pressKey(plot, event),
  }, [plot.band]);
  followPointers(plot);
  plots.add(plot);
  widthWatcher.observe(plot.area);
  redrawSoon();
}

function removePlot(plot) {
  plots.delete(plot);
  widthWatcher.unobserve(plot.area);
  if (cursor.plot === plot) hideCursor();
}
