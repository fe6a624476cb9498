// SPDX-License-Identifier: MIT
// Draws a result. Text reaches the page only as text nodes, never as markup.
"use strict";

const STATUSES = ["counted", "scaled", "estimated", "suspect", "missing"];
const SUSPECT = 3, MISSING = 4;

const [time] = load("time");
const edges = time.edges_ns.map((ns) => ns / 1e9);
const tracks = load("track").map((track) => ({
  ...track,
  slots: track.slots.map(([status, cause, mean, low, high, amount]) =>
    ({ status, cause, mean, low, high, amount, known: Number.isFinite(high) })),
}));

// Values on hover

const tip = html("div", { id: "tip", role: "tooltip" });

function describe(track, index) {
  const slot = track.slots[index];
  const lines = [`${track.name} ${track.place}`, `${number(edges[index])} to ${number(edges[index + 1])} s`];
  if (slot.known) {
    lines.push(`${number(slot.mean)} ${track.unit}`);
    if (slot.low !== slot.high) lines.push(`lowest ${number(slot.low)}, highest ${number(slot.high)}`);
    if (!track.metric) lines.push(`${number(slot.amount)} in all`);
  }
  const partly = slot.known && slot.status === MISSING ? "partly " : "";
  return [...lines, partly + verdict(STATUSES[slot.status], slot.cause)].join("\n");
}

const span = Math.max(edges.at(-1) - edges[0], 1e-9);
const fractionAt = (index) => (edges[index] - edges[0]) / span;
function slotAt(fraction) {
  const index = edges.findIndex((_, i) => i > 0 && fractionAt(i) >= fraction);
  return index < 0 ? edges.length - 2 : index - 1;
}

// `trackAt` takes the pointer's distance from the top, as a fraction of the height.
function explainOnHover(area, trackAt) {
  area.addEventListener("pointermove", (event) => {
    const box = area.getBoundingClientRect();
    const track = trackAt((event.clientY - box.top) / box.height);
    tip.textContent = describe(track, slotAt((event.clientX - box.left) / box.width));
    tip.style.display = "block";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.max(0, Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4))}px`;
  });
  area.addEventListener("pointerleave", () => { tip.style.display = "none"; });
  return area;
}

// Time series

function rangeOf(someTracks) {
  let low = 0, high = 0;
  for (const track of someTracks) {
    for (const slot of track.slots.filter(({ known }) => known)) {
      low = Math.min(low, slot.low);
      high = Math.max(high, slot.high);
    }
  }
  return [low, high > low ? high : low + 1];
}

const causesOf = (track) =>
  [...new Set(track.slots.filter(({ status }) => status >= SUSPECT)
    .map(({ status, cause }) => verdict(STATUSES[status], cause)))].join("; ");

function chart(track) {
  const left = 46, right = 494, top = 8, bottom = 112;
  const [low, high] = rangeOf([track]);
  const x = (fraction) => left + (right - left) * fraction;
  const y = (value) => bottom - ((bottom - top) * (value - low)) / (high - low);
  const paths = { gap: "", range: "", doubt: "", level: "" };
  const title = html("h3", {}, track.name, " ", html("span", { class: "faint" }, track.unit));
  const causes = causesOf(track) ? html("p", { class: "missing" }, causesOf(track)) : null;

  if (!track.slots.some(({ known }) => known)) return html("div", {}, title, causes);
  track.slots.forEach((slot, i) => {
    const from = x(fractionAt(i)), to = x(fractionAt(i + 1));
    const box = (upper, lower) => `M${from},${upper}H${to}V${lower}H${from}Z`;
    if (slot.status === MISSING) paths.gap += box(top, bottom);
    else if (slot.status > 0) paths.doubt += box(bottom + 1, bottom + 4);
    if (!slot.known) return;
    paths.range += box(y(slot.high), y(slot.low));
    paths.level += `${track.slots[i - 1]?.known ? "L" : "M"}${from},${y(slot.mean)}H${to}`;
  });
  const levels = [low, (low + high) / 2, high].flatMap((value) => [
    svg("path", { class: "grid", d: `M${left},${y(value)}H${right}` }),
    svg("text", { x: left - 5, y: y(value) + 4, "text-anchor": "end" }, brief(value)),
  ]);
  const times = [0, 0.25, 0.5, 0.75, 1].map((fraction) =>
    svg("text", { x: x(fraction), y: bottom + 17, "text-anchor": fraction < 1 ? "middle" : "end" },
      `${Number((edges[0] + span * fraction).toPrecision(3))} s`));
  const area = svg("rect", { class: "hover", x: left, y: top, width: right - left, height: bottom - top, fill: "transparent" });
  return html("div", {}, title,
    svg("svg", { viewBox: "0 0 500 134", role: "img", "aria-label": track.name }, levels, times,
      Object.entries(paths).filter(([, d]) => d).map(([name, d]) => svg("path", { class: name, d })),
      explainOnHover(area, () => track)),
    causes);
}

function showSeries() {
  const thinned = time.per_slot > 1 ?
    ` Each step is the mean of ${whole(time.per_slot)}, and the band holds their lowest and highest.` : "";
  section("Over time",
    html("p", { class: "faint" }, `${whole(time.intervals)} intervals.${thinned} Red is a gap; ` +
      "an amber underline marks what is scaled, estimated or suspect."),
    html("div", { class: "charts" }, tracks.filter(({ place }) => !place).map(chart)));
}

// The heat map

const DOUBTS = { [SUSPECT]: "#e0a030", [MISSING]: "#e79a9d" };
const heat = (fraction) => `hsl(${205 + 25 * fraction} 75% ${95 - 72 * fraction}%)`;
const swatch = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });

function heatMap(rows) {
  const width = 1024, rowHeight = Math.max(2, Math.min(22, Math.floor(512 / rows.length)));
  const perLabel = Math.ceil(15 / rowHeight);
  const [low, high] = rangeOf(rows);
  const canvas = html("canvas", { width, height: rows.length, style: `height: ${rows.length * rowHeight}px` });
  const pen = canvas.getContext("2d");

  rows.forEach((track, row) => track.slots.forEach((slot, i) => {
    const from = Math.min(Math.floor(width * fractionAt(i)), width - 1);
    pen.fillStyle = DOUBTS[slot.status] ?? heat((slot.high - low) / (high - low));
    pen.fillRect(from, row, Math.max(Math.floor(width * fractionAt(i + 1)) - from, 1), 1);
  }));
  const labels = rows.filter((_, row) => row % perLabel === 0).map(({ place }, i) =>
    html("div", { style: `height: ${Math.min(perLabel, rows.length - i * perLabel) * rowHeight}px` }, place));
  explainOnHover(canvas, (fraction) => rows[Math.max(0, Math.min(Math.floor(fraction * rows.length), rows.length - 1))]);
  return html("div", { class: "heat faint" }, html("div", { class: "labels" }, labels),
    html("div", {}, canvas, html("div", { class: "ends" },
      html("span", {}, `${number(edges[0])} s`),
      html("span", {}, brief(low), [0, 0.25, 0.5, 0.75, 1].map((fraction) => swatch(heat(fraction))),
        `${brief(high)} ${rows[0].unit} `, swatch(DOUBTS[SUSPECT]), "suspect", swatch(DOUBTS[MISSING]), "missing"),
      html("span", {}, `${number(edges.at(-1))} s`))));
}

function showHeatMap(placed) {
  const names = [...new Set(placed.map(({ name }) => name))];
  const choice = html("select", { "aria-label": "Figure" }, names.map((name) => html("option", {}, name)));
  const holder = html("div", {});
  const draw = () => holder.replaceChildren(heatMap(placed.filter(({ name }) => name === names[choice.selectedIndex])));

  choice.addEventListener("change", draw);
  section(`By ${result.per ?? "place"}`, choice, holder);
  draw();
}

if (time.intervals) showSeries();
if (tracks.some(({ place }) => place)) showHeatMap(tracks.filter(({ place }) => place));
document.body.append(tip);
