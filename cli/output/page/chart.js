// SPDX-License-Identifier: MIT
// A chart of one count or metric over time, with a line for each track. Its labels are not part of
// the drawing, so they keep their size at any width.
"use strict";

const LINE_COLOURS = 8;
const CHART_HEIGHT = 100;

const key = (kind, text) => html("span", { class: "key" }, html("i", { class: kind }), text);

// A key for each kind of mark that these tracks have, with its cause.
function verdictKeys(some) {
  const keys = new Map();
  for (const [status, cause] of some.flatMap(({ verdicts }) => verdicts).filter(([status]) => status))
    keys.set(verdict(STATUSES[status], cause), status === MISSING ? "gap" : status === SUSPECT ? "doubt" : "inexact");
  return [...keys].map(([text, kind]) => key(kind, text));
}

function drawTrack(columns, width, y, line) {
  const paths = { gap: "", range: "", inexact: "", doubt: "", late: "", level: "" };
  const x = (time) => +(width * fractionOf(time)).toFixed(1);
  columns.forEach((column, i) => {
    const from = x(column.from), to = x(column.to);
    const box = (top, bottom, left = from) => `M${Math.min(left, to - 1)},${top}H${to}V${bottom}H${Math.min(left, to - 1)}Z`;
    if (column.status === MISSING) paths.gap += box(0, CHART_HEIGHT);
    else if (column.status) paths[column.status === SUSPECT ? "doubt" : "inexact"] += box(CHART_HEIGHT + 1, CHART_HEIGHT + 4);
    if (column.late) paths.late += box(-6, -2, Math.max(from, to - 2));
    if (!column.known) return;
    if (column.high > column.low) paths.range += box(y(column.high), y(column.low));
    paths.level += `${columns[i - 1]?.known ? "L" : "M"}${from},${y(column.mean)}H${to}`;
  });
  return svg("g", { class: `line${line}` },
    Object.entries(paths).filter(([, d]) => d).map(([name, d]) => svg("path", { class: name, d })));
}

// A line has the colour of its timeline among `ranks`.
function chart(lines, ranks) {
  const [{ name, unit }] = lines;
  const reading = html("span", { class: "reading" });
  const title = html("h3", {}, html("span", {}, name, " ", html("span", { class: "faint" }, unit === "/s" ? "per second" : unit)), reading);
  const keys = html("p", { class: "keys" }, verdictKeys(lines));
  if (!lines.some(({ levels }) => levels.some(Number.isFinite)))
    return html("div", { class: "chart" }, title, html("p", { class: "hint" }, "No interval has a value."), keys);

  const drawing = svg("svg", { preserveAspectRatio: "none", "aria-hidden": true });
  const levels = html("div", { class: "levels" }), times = html("div", { class: "times" });
  const area = html("div", { class: "plot" }, drawing, levels);
  let y;
  const plot = {
    area,
    tracks: lines,
    draw(width) {
      const columns = lines.map((track) => columnsOf(track, width));
      const { low, high, step } = scaleOf(columns.flat());
      const values = Array.from({ length: Math.round((high - low) / step) + 1 }, (_, i) => low + i * step);
      y = (value) => +(CHART_HEIGHT * (high - value) / (high - low)).toFixed(2);
      const grid = [...values.map((value) => `M0,${y(value)}H${width}`),
        ...timeTicks(width).map(({ at }) => `M${at * width},0V${CHART_HEIGHT}`)].join("");
      drawing.setAttribute("viewBox", `0 0 ${width} ${CHART_HEIGHT}`);
      drawing.replaceChildren(svg("path", { class: "grid", d: grid }), ...columns.map((some, i) =>
        drawTrack(some, width, y, ranks.indexOf(lines[i].timeline))));
      levels.replaceChildren(...values.map((value) => html("span", { style: `top: ${y(value)}%` }, brief(value))));
      times.replaceChildren(...timeAxis(width));
    },
    // The nearest line.
    rowAt({ clientY }, time) {
      const box = area.getBoundingClientRect();
      const distances = lines.map((track) => columnUnder(track, plot.width, time)).map((column) =>
        (column?.known ? Math.abs(y(column.mean) - CHART_HEIGHT * (clientY - box.top) / box.height) : column ? 1e8 : 1e9));
      return distances.indexOf(Math.min(...distances));
    },
    rowBox: () => area.getBoundingClientRect(),
    show(column, row) {
      const own = column && ranks.length === 1 && join(lines[0], column.first, column.end);
      reading.textContent = own?.known ? levelText(lines[0], own.mean) : "";
      drawing.querySelectorAll("g").forEach((line, i) => line.classList.toggle("dimmed", Boolean(column) && row != null && row !== i));
    },
  };
  addPlot(plot, name);
  return html("div", { class: "chart" }, title, area, times, keys);
}
