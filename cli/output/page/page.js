// SPDX-License-Identifier: MIT
// Draws a result. Text reaches the page only as text nodes, never as markup.
"use strict";

const STATUSES = ["counted", "scaled", "estimated", "suspect", "missing"];
const SUSPECT = 3, MISSING = 4;

const load = (kind) =>
  Array.from(document.querySelectorAll(`script.${kind}`), (data) => JSON.parse(data.textContent));
const [result] = load("result");
const [time] = load("time");
const edges = time.edges_ns.map((ns) => ns / 1e9);
const tracks = load("track").map((track) => ({
  ...track,
  slots: track.slots.map(([status, cause, mean, low, high, amount]) =>
    ({ status, cause, mean, low, high, amount, known: Number.isFinite(high) })),
}));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child != null) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const whole = formatter({ maximumFractionDigits: 0 });
const fourDigits = formatter({ maximumSignificantDigits: 4 });
const number = (value) => (value == null ? "–" : (Math.abs(value) >= 1000 ? whole : fourDigits)(value));
function brief(value) {
  const power = Math.min(Math.floor(Math.log10(Math.max(Math.abs(value), 1)) / 3), 5);
  return Number((value / 1000 ** power).toPrecision(3)) + ["", "k", "M", "G", "T", "P"][power];
}
const verdict = (status, cause) => (cause ? `${status}: ${cause}` : status);

function section(title, ...content) {
  document.body.append(html("section", {}, html("h2", {}, title), ...content));
}

// A column is [heading, cell(row), class]. Columns with nothing in them are left out.
function table(columns, rows) {
  const used = columns.filter(([, cell]) => rows.some((row) => cell(row)));
  const line = (tag, text) =>
    html("tr", {}, used.map((column) => html(tag, { class: column[2] ?? "" }, text(column))));
  return html("div", { class: "scroll" }, html("table", {},
    html("thead", {}, line("th", ([heading]) => heading)),
    html("tbody", {}, rows.map((row) => line("td", ([, cell]) => cell(row))))));
}

// Figures

const placeOf = (figure) => (figure.cpu != null ? ["cpu"] : ["socket", "core", "box"])
  .filter((key) => figure[key] != null).map((key) => `${key} ${figure[key]}`).join(" ");
const amountOf = (key) => (figure) => figure[key] === undefined ? null :
  number(figure.unit === "ns" && figure[key] != null ? figure[key] / 1e6 : figure[key]);

function statusOf(figure) {
  const notes = [verdict(figure.status, figure.cause)];
  if (figure.status === "scaled" && figure.running_share) notes.push(`ran ${number(100 * figure.running_share)}%`);
  if (figure.status !== "missing" && ["user", "kernel"].includes(figure.rings)) notes.push(`${figure.rings} only`);
  return figure.status && html("span", { class: figure.status }, notes.join(", "));
}

const FIGURE_COLUMNS = [
  ["Place", placeOf],
  ["Name", (figure) => figure.event ?? figure.name],
  ["Value", amountOf("value"), "number"],
  ["Exclusive", amountOf("exclusive"), "number"],
  ["Deviation", amountOf("stddev"), "number"],
  ["Min", amountOf("min"), "number"],
  ["Median", amountOf("median"), "number"],
  ["Max", amountOf("max"), "number"],
  ["Unit", (figure) => (figure.unit === "ns" ? "ms" : figure.unit)],
  ["Imbalance", (figure) => (figure.ranks ? `${(100 * figure.imbalance).toFixed(1)}%` : null), "number"],
  ["Max rank", (figure) => figure.max_rank?.toString(), "number"],
  ["Status", statusOf],
  ["Formula", (figure) => figure.formula, "faint"],
];

function showRegions() {
  const rows = result.regions.flatMap((region) => [
    { region, name: "time", value: region.time_ns, exclusive: region.exclusive_ns, unit: "ns" },
    ...region.counts, ...region.metrics,
  ]);
  const indented = (region) => html("b", { style: `margin-left: ${Math.min(region.depth, 32)}rem` }, region.name);
  section("Regions", table([
    ["Region", ({ region }) => region && indented(region)],
    ["Thread", ({ region }) => region?.tid?.toString(), "number"],
    ["Calls", ({ region }) => region && whole(region.calls), "number"],
    ...FIGURE_COLUMNS,
  ], rows));
}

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

// The page

function showHeading() {
  const title = result.command.join(" ") || result.target || "hwtally";
  const facts = [`${number(result.elapsed_ns / 1e9)} s`, `${result.backend} backend`];
  if (result.target && result.target !== "command") facts.push(result.target);
  if (result.elapsed_runs_ns) facts.push(`mean of ${result.elapsed_runs_ns.length} runs`);
  if (result.job?.merged) facts.push(`sum of ${result.job.merged} results`);
  if (result.signal) facts.push(`killed by signal ${result.signal}`);
  else if (result.exit_status) facts.push(`exit status ${result.exit_status}`);
  document.title = `${title} – hwtally`;
  document.body.append(html("h1", {}, title), html("p", { class: "faint" }, facts.join(" · ")));
}

function showFindings() {
  section("Findings", result.findings.map((finding) => html("div", { class: `finding ${finding.severity}` },
    html("b", {}, `${finding.severity}: ${finding.cause}`),
    html("p", {}, finding.message),
    finding.evidence ? html("p", {}, `Evidence: ${finding.evidence}`) : null,
    finding.fix ? html("p", {}, `Fix: ${finding.fix}`) : null)));
}

function showMachine() {
  const machine = { ...result.machine, ...result.job };
  const columns = [["Processor", "name"], ["Vendor", "vendor"], ["Family", "family"], ["Model", "model"],
    ["CPUs", "cpus"], ["Hypervisor", "hypervisor"], ["Host", "host"], ["Rank", "rank"]];
  section("Machine", machine.vendor ?
    table(columns.map(([heading, key]) => [heading, () => machine[key]?.toString()]), [machine]) :
    html("p", { class: "faint" }, "The file does not record it."));
}

showHeading();
if (time.intervals) showSeries();
if (tracks.some(({ place }) => place)) showHeatMap(tracks.filter(({ place }) => place));
section("Totals", table(FIGURE_COLUMNS, [...result.counts, ...result.metrics]));
if (result.regions.length) showRegions();
if (result.findings.length) showFindings();
showMachine();
document.body.append(tip);
