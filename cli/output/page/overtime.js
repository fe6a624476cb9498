// SPDX-License-Identifier: MIT
// The section of a series: its charts, its heat map, and the buttons that zoom them.
"use strict";

function zoomBar() {
  const shown = html("span", { id: "shown", class: "faint" });
  const button = (id, text, click, label) => html("button", { id, click, class: "on-screen", "aria-label": label, title: label }, text);
  const buttons = [
    [button("zoom-in", "+", () => zoom(2), "Zoom in"), () => view.to - view.from > 1.001 * leastSpan],
    [button("zoom-out", "−", () => zoom(0.5), "Zoom out"), isZoomed],
    [button("earlier", "←", () => pan(-0.5), "Earlier"), () => fractionOf(run.from + leastSpan / 1000) === 0],
    [button("later", "→", () => pan(0.5), "Later"), () => fractionOf(run.to - leastSpan / 1000) === 1],
    [button("whole", "All", showWholeRun, "Show all of the time"), isZoomed],
  ];
  viewWatchers.push(() => {
    shown.textContent = timeSpan(view.from, view.to, Math.min(decimalsOfSpan(view.from, view.to) + 1, 9));
    for (const [node, isOfUse] of buttons) node.setAttribute("aria-disabled", !isOfUse());
  });
  return html("div", { class: "controls zoom" }, buttons.map(([node]) => node), shown);
}

// What the page had no room for, and the options that give a page with it.
function thinningNote() {
  const perStep = Math.max(...timelines.map((timeline) => timeline.per_step));
  if (perStep === 1) return null;
  const options = html("code", {});
  viewWatchers.push(() => {
    const decimals = decimalsOfSpan(view.from, view.to);
    options.textContent = isZoomed() ? `--from ${view.from.toFixed(decimals)} --to ${view.to.toFixed(decimals)}` : "--from TIME --to TIME";
  });
  return html("p", { id: "thinned", class: "hint" },
    `The series is too long for one page, so ${whole(perStep)} intervals are the least that it shows. ` +
    "For single intervals, make a page of a part with ", options, ".");
}

function showSeries() {
  const ranked = Boolean(timelines[0].label), placed = tracks.filter(({ place }) => place);
  const charted = !ranked ? tracks.filter(({ place }) => !place) : timelines.length <= LINE_COLOURS ? tracks : [];
  const groups = new Map();
  for (const track of charted) groups.set(track.name, [...groups.get(track.name) ?? [], track]);
  const ranks = [...timelines].sort((a, b) => a.rank - b.rank);
  const intervals = timelines.reduce((sum, timeline) => sum + timeline.intervals, 0);
  const per = ranked ? "rank" : result.per ?? "place";
  const absent = (result.job?.merged ?? 0) - timelines.length;
  const notes = [
    ranked ? `${plural(intervals, "interval")} of ${plural(timelines.length, "rank")}, each timed from its own start.` :
      `${plural(intervals, "interval")}${placed.length ? `; the charts show the sum over every ${per === "cpu" ? "CPU" : per}` : ""}.`,
    ranked && absent > 0 ? `${whole(absent)} more had no intervals.` : "",
    ranked && !charted.length ? `A chart has room for ${LINE_COLOURS} ranks, so these are shown as a heat map.` : "",
  ];
  section("Over time",
    html("p", { class: "hint" }, notes.join(" "), html("span", { class: "on-screen" },
      " Point, tap or use the arrow keys to read values. Drag, pinch or press + to zoom.")),
    thinningNote(),
    zoomBar(),
    html("p", { class: "keys" },
      ranked && charted.length ? ranks.map(({ label }, i) => key(`stroke line${i}`, label)) : null,
      charted.length && timelines.some((timeline) => timeline.intervals > 150) ? key("range", "lowest to highest, where intervals share a point") : null,
      charted.length && result.late_intervals ? key("late", `${plural(result.late_intervals, "interval")} ended late`) : null),
    html("div", { class: "charts" }, [...groups.values()].map((lines) => chart(lines, ranks))),
    placed.length ? heatMap(placed, ofTasks) : null);
  document.body.append(tip);
  const [from, to] = (recall("time") ?? "").split("-").map(Number);
  if (to > from) setView(from, to);
  // A preview or a hidden tab may never get another frame.
  redraw();
}

if (tracks.length) showSeries();
for (const most of load("tracks-max")) {
  section("Over time", html("p", {}, prose(`There are no charts, because a page has room for ${whole(most)} series, ` +
    "and each count or metric of each rank is one. For charts, give `hwtally report --html` the files of fewer ranks.")));
}
