// SPDX-License-Identifier: MIT
// Sortable tables that fit any width.
"use strict";

const ROWS_AT_FIRST = 100;

// A percentage, with a bar of that length.
const share = (fraction) => (Number.isFinite(fraction) ?
  html("span", { class: "share", style: `--share: ${100 * clamp(fraction, 0, 1)}%` }, percent(fraction)) : null);

const collator = new Intl.Collator("en", { numeric: true });

// Rows without a value come last in either direction.
function sortRows(rows, { column, descending }) {
  const key = column.sort ?? ((row) => { const cell = column.cell(row); return cell?.textContent ?? cell; });
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  return rows.map((row) => [key(row), row])
    .sort(([a], [b]) => (a == null) - (b == null) || (a == null ? 0 : compare(a, b) * (descending ? -1 : 1)))
    .map(([, row]) => row);
}

// A column is { heading, cell(row), class, sort(row) }. A cell is text, a node or null, and a column
// of nulls is left out. Without `sort`, the cells' text is the key. The class "number" aligns to the
// right and sorts the largest first; "name" marks the cell that says what the row is about.
//
// The options are `children(row)`, for a tree whose rows stay under their parents; `rowClass(row)`;
// and `limit`, the number of rows that are shown until the reader asks for all.
function table(columns, rows, { children = () => [], rowClass = () => null, limit = ROWS_AT_FIRST } = {}) {
  let order = null;
  const flatten = (some) =>
    (order ? sortRows(some, order) : some).flatMap((row) => [row, ...flatten(children(row))]);
  const all = flatten(rows);
  const used = columns.filter(({ cell }) => all.some((row) => (cell(row) ?? "") !== ""));
  const body = html("tbody", {});
  const more = html("button", { class: "more", click: () => showAll() }, `Show all ${whole(all.length)} rows`);
  const heads = used.map((column) => html("th", { class: column.class, scope: "col" },
    html("button", { click: () => sortBy(column) }, column.heading)));
  const grid = html("table", {}, html("thead", {}, html("tr", {}, heads)), body);
  const holder = html("div", { class: "table" }, grid, more);

  // Where the columns do not fit side by side, each row becomes a block of labelled cells.
  function fit() {
    holder.classList.remove("stacked");
    holder.classList.toggle("stacked", grid.offsetWidth > holder.clientWidth + 1);
  }

  function draw() {
    body.replaceChildren();
    fill(body, {}, flatten(rows).slice(0, limit).map((row) => html("tr", { class: rowClass(row) },
      used.map((column) => html("td", { class: column.class, "data-label": column.heading }, column.cell(row) || null)))));
    more.hidden = all.length <= limit;
    fit();
  }

  function showAll() {
    if (all.length <= limit) return;
    limit = Infinity;
    draw();
  }

  // A third press brings back the first order.
  function sortBy(column) {
    const first = /\bnumber\b/.test(column.class);
    if (order?.column !== column) order = { column, descending: first };
    else order = order.descending === first ? { column, descending: !first } : null;
    heads.forEach((head, i) => head.setAttribute("aria-sort",
      used[i] !== order?.column ? "none" : order.descending ? "descending" : "ascending"));
    draw();
  }

  // A box of no height, so that only a new width calls for another fit.
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(holder.appendChild(html("div", {})));
  addEventListener("beforeprint", showAll);
  queueMicrotask(fit);
  draw();
  return holder;
}
