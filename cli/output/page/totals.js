// SPDX-License-Identifier: MIT
// A result's counts and metrics: in all, and for each place.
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

section("Totals", table([
  { heading: "Place", cell: placeOf },
  { heading: "Name", class: "name", cell: nameOf },
  amountColumn("Value", "value"),
  ...SPREAD_COLUMNS,
  { heading: "Status", cell: statusOf },
  { heading: "Formula", class: "faint long", cell: (figure) => figure.formula },
], [...result.counts, ...result.metrics]));
