// SPDX-License-Identifier: MIT
// A result's counts and metrics in all, and the columns in which other sections show theirs.
"use strict";

const amountColumn = (heading, key) => ({
  heading, class: "number", sort: (figure) => figure[key],
  cell: (figure) => (figure[key] === undefined ? null : withUnit(figure, figure[key])),
});

// How a count varies between runs, or between a job's ranks.
const SPREAD_COLUMNS = [
  amountColumn("Deviation", "stddev"),
  amountColumn("Min", "min"),
  amountColumn("Median", "median"),
  amountColumn("Max", "max"),
  { heading: "Imbalance", class: "number", sort: ({ imbalance }) => imbalance,
    cell: ({ ranks, imbalance, outliers }) =>
      (ranks ? html("span", { class: outliers?.length ? "warning" : null }, percent(imbalance)) : null) },
  { heading: "Max rank", class: "number", cell: (figure) => figure.max_rank?.toString() },
];

const FIGURES_ACROSS = 6;

// A value, with its status unless that is the usual one.
function figureCell(figure, isOutlier) {
  if (!figure) return null;
  const usual = figure.status === (result.backend === "estimate" ? "estimated" : "counted");
  return html("span", { class: isOutlier ? "warning" : null }, withUnit(figure, figure.value),
    figure.stddev == null ? null : html("small", { class: "faint" }, ` ± ${withUnit(figure, figure.stddev)}`),
    usual ? null : html("small", {}, " ", statusOf(figure)));
}

// Tables with a column for each count and metric in the rows' `figures`, a few in each. All start
// with the column `title`, and the first also has the columns `more`.
function figureTables(title, more, rows, options = {}, allRows = rows) {
  const columns = [...new Set(allRows.flatMap(({ figures }) => [...figures.keys()]))].map((name) => ({
    heading: name, class: "number", sort: ({ figures }) => figures.get(name)?.value,
    cell: (row) => figureCell(row.figures.get(name), options.isOutlier?.(row, name)),
  }));
  const count = Math.ceil(columns.length / FIGURES_ACROSS), each = Math.ceil(columns.length / count);
  return Array.from({ length: count }, (_, i) =>
    table([title, ...i ? [] : more, ...columns.slice(i * each, (i + 1) * each)], rows, options));
}

section("Totals", table([
  { heading: "Name", class: "name", cell: nameOf },
  { heading: "Place", cell: placeOf },
  amountColumn("Value", "value"),
  ...SPREAD_COLUMNS,
  { heading: "Status", cell: statusOf },
  { heading: "Formula", class: "faint long", cell: (figure) => figure.formula },
], figuresOf(totals)));
