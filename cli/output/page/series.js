// SPDX-License-Identifier: MIT
// A series as data: a timeline has steps, and each of its tracks has a value for each step. A step
// is one interval, unless the series was too long for that.
"use strict";

const STATUSES = ["counted", "scaled", "estimated", "suspect", "missing"];
const SCALED = 1, SUSPECT = 3, MISSING = 4;

const timelines = load("timeline").map((timeline) => {
  const steps = timeline.lengths_ns.length;
  const edges = new Float64Array(steps + 1), late = new Uint8Array(steps);
  let ns = timeline.start_ns;
  edges[0] = ns / 1e9;
  timeline.lengths_ns.forEach((length, i) => { edges[i + 1] = (ns += length) / 1e9; });
  for (const step of timeline.late_steps) late[step] = 1;
  return { ...timeline, steps, edges, late };
});

// A step without a value holds NaN.
function unpack(track) {
  const timeline = timelines[track.timeline];
  const floats = (values) => {
    const array = new Float64Array(timeline.steps).fill(NaN);
    for (let i = 0; i < values.length; i++) array[i] = values[i] ?? NaN;
    return array;
  };
  const factor = track.amount_unit === "ns" ? 1 : 1e9;
  const amounts = track.amounts && floats(track.amounts);
  const levels = track.levels ? floats(track.levels) : amounts.map((amount, i) => amount * factor / timeline.lengths_ns[i]);
  const verdicts = [[0, null], ...track.verdicts], marks = new Uint8Array(timeline.steps);
  for (let i = 0, step = 0; i < track.runs.length; step += track.runs[i + 1], i += 2)
    marks.fill(track.runs[i] + 1, step, step + track.runs[i + 1]);
  return { ...track, timeline, amounts, levels, verdicts, marks,
    lows: track.lows ? floats(track.lows) : levels, highs: track.highs ? floats(track.highs) : levels };
}
const tracks = load("track").map(unpack).sort((a, b) => a.timeline.rank - b.timeline.rank);

// The step that holds a time, or the nearest one.
function stepAt({ edges, steps }, time) {
  let low = 0, high = steps - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (edges[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

// Joins a track's steps from `first` up to `end`. `peak` is the step with the highest value.
function join(track, first, end) {
  const { timeline: { edges, late }, levels, lows, highs, amounts, marks, verdicts } = track;
  let low = Infinity, high = -Infinity, peak = (first + end - 1) >> 1;
  let area = 0, seconds = 0, amount = 0, status = 0, cause = null, isLate = 0;
  for (let i = first; i < end; i++) {
    const verdict = verdicts[marks[i]];
    if (verdict[0] > status) [status, cause] = verdict;
    isLate |= late[i];
    if (Number.isNaN(levels[i])) continue;
    const length = Math.max(edges[i + 1] - edges[i], 1e-9);
    area += levels[i] * length;
    seconds += length;
    if (amounts) amount += amounts[i];
    if (lows[i] < low) low = lows[i];
    if (highs[i] > high) { high = highs[i]; peak = i; }
  }
  return { first, end, from: edges[first], to: edges[end], known: seconds > 0, mean: area / seconds,
    low, high, peak, amount, status, cause, late: isLate };
}

// The time that all plots show

const run = {
  from: Math.min(...timelines.map(({ edges }) => edges[0])),
  to: Math.max(...timelines.map(({ edges }) => Math.max(edges.at(-1), edges[0] + 1e-9))),
};
const view = { ...run };
const isZoomed = () => view.from > run.from || view.to < run.to;
const fractionOf = (time) => clamp((time - view.from) / (view.to - view.from), 0, 1);
const timeAt = (fraction) => view.from + (view.to - view.from) * fraction;

// A column is the steps that are drawn as one, at least two pixels wide. Columns start at multiples
// of their size, so that they stay the same while the view moves.
function columnSize(timeline, width) {
  return Math.ceil((stepAt(timeline, view.to) - stepAt(timeline, view.from) + 1) / Math.max(width / 2, 1));
}

function columnAt(track, step, size) {
  const first = step - step % size;
  return join(track, first, Math.min(first + size, track.timeline.steps));
}

function columnsOf(track, width) {
  const { timeline } = track, size = columnSize(timeline, width), columns = [];
  for (let step = stepAt(timeline, view.from); step < timeline.steps && timeline.edges[step] < view.to;) {
    columns.push(columnAt(track, step, size));
    step = columns.at(-1).end;
  }
  return columns.filter(({ to }) => to > view.from);
}

// Axes

// 1, 2 or 5 times a power of ten.
function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least * (1 - 1e-9));
}

// From zero or below to a round number above all columns, in at most four parts.
function scaleOf(columns) {
  let low = 0, high = 0;
  for (const column of columns) {
    low = Math.min(low, column.low);
    high = Math.max(high, column.high);
  }
  if (high === low) high = 1;
  const step = roundUp((high - low) / 4);
  // Rounding, or a clock that is a trace ahead, is no reason for a whole part more.
  return { low: Math.floor(low / step) * step, high: Math.ceil(high / step - 0.02) * step, step, peak: high };
}

const decimalsFor = (length) => clamp(Math.ceil(-Math.log10(length) - 1e-6), 0, 9);
const decimalsOfSpan = (from, to) => Math.min(decimalsFor(to - from) + 1, 9);
const timeSpan = (from, to, decimals = decimalsOfSpan(from, to)) =>
  `${from.toFixed(decimals)} to ${to.toFixed(decimals)} s`;

function timeTicks(width) {
  const room = 45 + 8 * view.to.toFixed(decimalsFor((view.to - view.from) / 5)).length;
  const step = roundUp((view.to - view.from) * Math.min(room / width, 0.4)), ticks = [];
  for (let i = Math.ceil(view.from / step - 1e-9); i * step <= view.to && ticks.length < 50; i++)
    ticks.push({ at: fractionOf(i * step), label: `${Math.abs(i * step).toFixed(decimalsFor(step))} s` });
  return ticks;
}

const timeAxis = (width) => timeTicks(width).filter(({ at, label }) => (1 - at) * width > 4 * label.length)
  .map(({ at, label }) => html("span", { style: `left: ${100 * at}%` }, label));

// Values in words

const levelText = (track, level) =>
  number(level) + (track.unit.startsWith("/") || !track.unit ? track.unit : ` ${track.unit}`);
const amountText = ({ amount_unit: unit }, amount) =>
  (unit === "ns" ? duration(amount) : `${number(amount)}${unit && ` ${unit}`}`);

function describe(track, column) {
  const { intervals, per_step: perStep } = track.timeline;
  const joined = Math.min(column.end * perStep, intervals) - column.first * perStep;
  const lines = [timeSpan(column.from, column.to) + (joined > 1 ? ` (${plural(joined, "interval")})` : "")];
  if (column.known) {
    lines.push((joined > 1 ? "mean " : "") + levelText(track, column.mean));
    if (column.low !== column.high) lines.push(`lowest ${levelText(track, column.low)}, highest ${levelText(track, column.high)}`);
    if (track.amounts) lines.push(`${amountText(track, column.amount)} in this time`);
  }
  const status = STATUSES[column.status], partly = column.known && column.status === MISSING ? "partly " : "";
  return [html("b", {}, [track.name, track.place].filter(Boolean).join(", ")), ...lines,
    column.known || column.status ? html("span", { class: status }, partly + verdict(status, column.cause)) : "not listed in this time",
    ...column.late ? [html("span", { class: "warning" }, joined > 1 ? "some ended late" : "ended late")] : [],
  ].map((line) => html("div", {}, line));
}
