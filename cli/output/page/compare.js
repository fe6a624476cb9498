// SPDX-License-Identifier: MIT
// The page of a comparison: its changes, the functions behind them, and each run.
"use strict";

const [report] = load("comparison");

// More plots of runs than this would be too many to look at.
const RUN_PLOTS_MAX = 24;

const letterOf = (index) => String.fromCharCode(65 + index);
const fullName = (row) => (row.region ? `${row.name}@${row.region}` : row.name);
const amount = (cells, key) => (cells.unit && cells[key] !== "-" ? `${cells[key]} ${cells.unit}` : cells[key]);
const marked = (kind, text) => (text ? html("span", { class: kind }, text) : null);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);

// Gives a function that places a value from 0 to 100 percent of the way between two others.
const placer = (low, high) => (value) => (high > low ? clamp(100 * (value - low) / (high - low), 0, 100) : 50);
const mark = (kind, left, right) =>
  html("span", { class: kind, style: `left: ${left}%${right == null ? "" : `; width: ${right - left}%`}` });

function colourOf(row) {
  if (row.outcome === "failed") return "failed";
  return { higher: "rise", lower: "fall" }[row.verdict] ?? "faint";
}

// All rows share a scale, which is set by the detectable changes and the limits. Without any, it is
// set by a row of middling noise. A band that goes beyond the scale fades out, and a dot there is hollow.
function intervalPlotter(rows) {
  const sizes = rows.flatMap((row) => [row.verdict === "no-detectable-change" ? 0 : Math.abs(row.change ?? 0), row.limit ?? 0]);
  const widths = rows.map((row) => row.high - row.low).filter((width) => width > 0).sort((a, b) => a - b);
  const reach = 1.3 * (largest(sizes) || widths[(widths.length - 1) >> 1] || 1);
  const place = placer(-reach, reach);
  const fades = (row) => `--left: ${row.low < -reach ? 25 : 0}%; --right: ${(row.high ?? Infinity) > reach ? 75 : 100}%`;
  return (row) => row.change == null ? null :
    html("span", { class: `plot ${colourOf(row)}`, style: fades(row), "aria-hidden": true }, mark("zero", 50),
      row.limit == null ? null : mark("limit", place(row.limit)),
      row.low == null ? null : mark("span", place(row.low), place(row.high ?? Infinity)),
      mark(Math.abs(row.change) > reach ? "dot beyond" : "dot", place(row.change)));
}

function changesTable(rows, letter) {
  const side = (key, title) =>
    ({ heading: title, class: "number", cell: (row) => amount(row.cells, key), sort: (row) => row[key].mean });
  const plot = intervalPlotter(rows);
  return table([
    { heading: "Case", class: "words", cell: (row) => row.case },
    { heading: "Name", class: "name", cell: fullName },
    side("a", "A"),
    side("b", letter),
    { heading: "Change", class: "number", cell: (row) => marked(colourOf(row), row.cells.change), sort: (row) => row.change },
    { heading: "Plot", cell: plot, sort: (row) => row.change },
    { heading: "Interval", class: "number", cell: (row) => row.cells.interval, sort: (row) => row.low },
    { heading: "Verdict", class: "words", cell: (row) => row.cells.verdict },
    { heading: "Limit", class: "words", cell: (row) => marked(row.outcome, row.cells.limit) },
  ], rows);
}

function showChanges() {
  const urgency = (row) => (row.outcome === "failed" ? 2 : Number(row.verdict !== "not-compared"));
  report.operands.forEach((_, index) => {
    const letter = letterOf(index), rows = report.changes.filter((row) => row.operand === letter);
    if (!rows.length) return;
    section(`From A to ${letter}`, changesTable(rows.sort((a, b) => urgency(b) - urgency(a)), letter),
      html("p", { class: "hint" }, "The values are means. In a plot the dot is the change, the band is its ",
        `${number(100 * report.confidence)}% confidence interval, and the solid line is no change.`,
        report.gates.length ? " The dotted line is the limit." : null,
        " A band that fades, or a hollow dot, goes beyond the plot."));
  });
}

function functionsTable({ functions, operand }) {
  const change = (row) => row.b - row.a;
  const reach = largest(functions.map((row) => Math.abs(change(row))));
  const place = placer(functions.some((row) => change(row) < 0) ? -reach : 0, reach);
  const bar = (row) => html("span", { class: `plot ${change(row) > 0 ? "rise" : "fall"}`, "aria-hidden": true },
    mark("bar", place(Math.min(change(row), 0)), place(Math.max(change(row), 0))));
  const column = (key, title, sort) => ({ heading: title, class: "number", cell: (row) => amount(row.cells, key), sort });
  return table([
    { heading: "Function", class: "name", cell: (row) => row.function },
    column("a", "A", (row) => row.a),
    column("b", operand, (row) => row.b),
    column("change", "Change", change),
    { heading: "Of the total", class: "number", cell: (row) => row.cells.share, sort: change },
    { heading: "Plot", cell: bar, sort: change },
    { heading: "In", class: "long", cell: (row) => row.file?.split("/").pop() ?? row.module },
  ], functions, { limit: 15 });
}

function showFunctions() {
  if (!report.profiles.length) return;
  section("Functions", report.profiles.map((profile) =>
    [html("h3", {}, profile.title), profile.functions.length ? functionsTable(profile) : null]));
}

function runsPlot(row) {
  const values = [...row.a.values, ...row.b.values], low = Math.min(...values), high = Math.max(...values);
  const place = placer(low, high);
  const end = (value) => html("span", {}, row.unit === "ns" ? duration(value) : `${number(value)} ${row.cells.unit}`);
  const strip = (letter, side) => [html("b", {}, letter),
    html("div", { class: "strip" }, side.values.map((value) => mark("dot", place(value))), mark("mean", place(side.mean)))];
  return html("div", { class: "runs" }, html("h3", {}, row.case ? `${row.case}: ` : null, fullName(row)),
    strip("A", row.a), strip(row.operand, row.b), html("div", { class: "scale" }, end(low), end(high)));
}

function showRuns() {
  const rows = report.changes.filter((row) => row.change != null && (row.a.stddev || row.b.stddev))
    .sort((a, b) => (b.limit != null) - (a.limit != null));
  if (!rows.length) return;
  section("Runs", html("div", { class: "all-runs" }, rows.slice(0, RUN_PLOTS_MAX).map(runsPlot)),
    html("p", { class: "hint" }, "Each dot is a run, and the line is their mean.",
      rows.length > RUN_PLOTS_MAX ? ` These are the first ${RUN_PLOTS_MAX} of ${whole(rows.length)} rows that vary.` : null));
}

function showOperands() {
  const size = (operand) => (operand.kind === "folder" ? plural(operand.cases, "case") :
    plural(operand.runs, "run") + (report.shell && operand.kind === "command" ? ", in a shell" : ""));
  contents.before(html("dl", { class: "operands" }, report.operands.map((operand, index) => [
    html("dt", {}, letterOf(index)),
    html("dd", {}, html("code", {}, operand.name), " ", marked("faint", `(${size(operand)})`))])));
  if (report.headline) contents.before(html("p", { class: `headline ${report.passed ? "good" : "error"}` }, report.headline));
}

heading("Comparison", []);
showOperands();
showChanges();
showFunctions();
showRuns();
showFindings(report.findings);
