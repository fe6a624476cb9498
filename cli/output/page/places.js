// SPDX-License-Identifier: MIT
// The totals of each CPU, core, socket, thread, process or cgroup, and of each rank of a job.
"use strict";

function showPlaces() {
  const places = new Map();
  for (const figure of figuresOf(result)) {
    if (!places.has(placeOf(figure))) places.set(placeOf(figure), []);
    places.get(placeOf(figure)).push(figure);
  }
  const rows = [...places].map(([name, figures]) => ({ name, figures: byName(figures) }));
  const [name, total] = [...byName(totals.counts)].find(([, { value }]) => value > 0) ?? [];
  const part = ({ figures }) => (figures.get(name)?.value == null ? null : figures.get(name).value / total.value);
  const per = result.per === "cpu" ? "CPU" : result.per;
  if (ofTasks) rows.sort((a, b) => part(b) - part(a));
  section(`By ${per}`, figureTables(
    { heading: per[0].toUpperCase() + per.slice(1), class: ofTasks ? "name" : "name short", cell: (row) => row.name || "all" },
    [{ heading: `Share of ${name}`, class: "number", cell: (row) => share(part(row)), sort: part }], rows));
}

function showRanks() {
  const rows = result.members.map((member) => ({ ...member, figures: byName(figuresOf(member)) }));
  const longest = rows.reduce((most, row) => Math.max(most, row.elapsed_ns), 1);
  const outliers = new Map([...byName(result.counts)].map(([name, count]) => [name, count.outliers ?? []]));
  const isOutlier = (row, name) => outliers.get(name)?.includes(row.job.rank);
  const standsOut = (row) => Boolean(row.job.elapsed_outlier || row.exit_status || [...outliers.keys()].some((name) => isOutlier(row, name)));
  const ending = ({ signal, exit_status: status }) => (signal ? `signal ${signal}` : status ? `status ${status}` : null);
  const rank = { heading: "Rank", class: "name short", cell: ({ job }) => `rank ${job.rank}` };
  const options = { rowClass: (row) => (standsOut(row) ? "outlier" : null), isOutlier };
  if (rows.length > ROWS_AT_FIRST) rows.sort((a, b) => standsOut(b) - standsOut(a));
  section("Ranks",
    result.findings.filter(({ cause }) => cause === "rank-outlier").slice(0, 3).map(({ message }) => html("p", { class: "warning" }, message)),
    rows.length < result.job?.merged ? html("p", { class: "hint" },
      `The job is too large to list, so these are only the ${plural(rows.length, "rank")} that failed or are outliers.`) : null,
    table([
      rank,
      { heading: "Host", cell: ({ job }) => job.host },
      { heading: "Elapsed", class: "number", sort: (row) => row.elapsed_ns,
        cell: (row) => html("span", { class: row.job.elapsed_outlier ? "warning" : null }, duration(row.elapsed_ns)) },
      { heading: "Of the longest", class: "number", sort: (row) => row.elapsed_ns, cell: (row) => share(row.elapsed_ns / longest) },
      { heading: "Ended with", class: "error", cell: ending },
      { heading: "Command", class: "long", cell: (row) => html("code", {}, commandLine(row.command) || row.target) },
      { heading: "File", class: "faint path", cell: ({ job }) => job.file },
    ], rows, options),
    figureTables(rank, [], rows, options));
}

if (totals !== result) showPlaces();
if (result.members) showRanks();
