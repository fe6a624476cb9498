// SPDX-License-Identifier: MIT
// A function's source with the counts beside it, from the lines that the profile holds.
"use strict";

const SOURCE_CONTEXT = 4;
const sourceFiles = new Map(profile.sources.map(({ file, cause, lines }) => [file, { cause, lines: new Map(lines) }]));

// One for each function and file, the largest first.
const listings = [];
{
  const known = new Map();
  for (const row of groupings.get("source").rows.filter(({ line }) => line)) {
    const key = JSON.stringify([row.function, row.module, row.file]);
    if (!known.has(key)) known.set(key, listings[listings.push({ ...row, rows: new Map(), own: 0 }) - 1]);
    known.get(key).rows.set(row.line, row);
    known.get(key).own += row.counts[profile.sort]?.value ?? 0;
  }
  listings.sort((a, b) => b.own - a.own);
}

function sourceWarning({ file, rows }) {
  const source = sourceFiles.get(file);
  if (source?.cause === "source-changed")
    return "This file had changed since the program was built, so the counts may stand beside the wrong lines.";
  if (source?.cause) return "This file was absent, or could not be read as source, when the profile was made.";
  return [...rows.keys()].every((line) => source?.lines.has(line)) ? null : "The profile lacks lines of this file.";
}

function listingTable({ file, rows }) {
  const texts = sourceFiles.get(file)?.lines ?? new Map(), numbers = new Set(rows.keys()), all = [...rows.values()];
  for (const line of rows.keys())
    for (let near = line - SOURCE_CONTEXT; near <= line + SOURCE_CONTEXT; near++) if (texts.has(near)) numbers.add(near);
  const columns = [shareColumn(), marginColumn(), totalColumn(), ...metricColumns(all).slice(0, 2), countColumns()[lead]]
    .filter(({ cell }) => all.some((row) => cell(row) != null));
  const lineRow = (line) => html("tr", {
    class: [rows.has(line) && "counted", texts.has(line) && !numbers.has(line + 1) && "before-gap"].filter(Boolean).join(" "),
    "data-line": line,
  },
  columns.map((column) => html("td", { class: column.class }, rows.has(line) ? column.cell(rows.get(line)) : null)),
  html("td", { class: "number faint" }, `${line}`), html("td", { class: "code" }, texts.get(line)));
  return html("table", { class: "listing" },
    html("thead", {}, html("tr", {}, columns.map((column) => html("th", { class: column.class, scope: "col" }, column.heading)),
      html("th", { class: "number", scope: "col" }, "Line"), html("th", { scope: "col" }, "Source"))),
    html("tbody", {}, [...numbers].sort((a, b) => a - b).map(lineRow)));
}

function showSourceOf(row) {
  const same = (listing) => listing.function === row.function && listing.module === row.module;
  const exact = listings.findIndex((listing) => same(listing) && listing.file === row.file);
  const index = exact < 0 ? listings.findIndex(same) : exact, select = document.querySelector("select#function");
  if (index < 0) return;
  select.selectedIndex = index;
  select.dispatchEvent(new Event("change"));
  select.focus({ preventScroll: true });
  const line = document.querySelector(`.listing [data-line="${Number(row.line)}"]`);
  line?.classList.add("chosen");
  (line ?? select.closest("section")).scrollIntoView({ block: line ? "center" : "start" });
}

function showSource() {
  const holder = html("div", {});
  let listing;
  const draw = () => {
    const warning = sourceWarning(listing);
    holder.replaceChildren(html("p", { class: "hint" }, `${listing.file}, as it was when the profile was made`),
      warning ? html("p", { class: "warning" }, warning) : "", listingTable(listing));
  };
  const labels = listings.map((each) => `${shortName(functionName(each), 70)} (${baseName(each.file)})`);
  section("Source", html("div", { class: "controls" }, menu("function", "Function", labels, (index) => {
    listing = listings[index];
    draw();
  })), holder);
  followers.push(draw);
}

if (listings.length) showSource();
else if (eventTotals.length)
  section("Source", html("p", { class: "faint" }, "The profile has no line numbers. Build the program with -g to get them."));
