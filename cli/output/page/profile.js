// SPDX-License-Identifier: MIT
// A profile's rows, and what its flame graph and its source share with them.
"use strict";

const profile = result.profile;
const groupings = new Map(load("rows").map((grouping) => [grouping.by, grouping]));
const eventTotals = profile.events.map(({ count }) => result.counts[count]);
const totalOf = (event) => eventTotals[event].value ?? profile.events[event].attributed;

// The event that the page shows. Each section follows it through onEvent().
let lead = profile.sort;
const followers = [];
const onEvent = (draw) => {
  followers.push(draw);
  draw();
};

const baseName = (path) => path?.replace(/^.*\/(?=.)/s, "");

function functionName({ function: name, module, address, cause }) {
  if (name != null && name !== "[unknown]") return name;
  if (module == null || module === "[unknown]") return `[${cause ?? "unknown"}]`;
  if (address) return `${module}+${address}`;
  return `[unknown in ${module.replace(/^\[(.*)\]$/, "$1")}]`;
}

// Gives up template arguments first, then parameters, and beyond `most` letters the start.
function shortName(name, room = 70, most = room) {
  let short = name.slice(0, 65536);
  for (const [brackets, mark, shown] of [[/(?<=[\w\]]|operator<+ |::(?=<(?:lambda|unnamed)))(?<!operator)<[^<>]*>/g, "\uE000", "<…>"], [/(?<=[\w>\])=<+*-])\([^()]+\)/g, "\uE001", "(…)"]]) {
    for (let before; short.length > room && before !== short;) [before, short] = [short, short.replace(brackets, mark)];
    short = short.replaceAll(mark, shown);
  }
  return short.length > most ? `…${short.slice(1 - most)}` : short;
}

const roughly = (text, rough, why) =>
  (rough ? html("span", { class: "faint", title: why }, `~${text}`) : text);

const hasOwn = ({ counts }) => counts.some(({ value }) => value > 0);
const ownCell = (cell) => (row) => (hasOwn(row) ? cell(row) : null);

const shareColumn = () => ({
  heading: "Share", class: "number", sort: ({ counts }) => counts[lead].share,
  cell: ownCell(({ counts: { [lead]: count } }) => {
    const bar = share(count.share);
    if (count.share > 0 && count.share < 0.0005) bar.textContent = "<0.1%";
    return bar;
  }),
});

const marginColumn = () => ({
  heading: "±", class: "number faint minor", sort: ({ counts }) => counts[lead].margin,
  cell: ownCell(({ counts }) => (counts[lead].margin ? Math.max(100 * counts[lead].margin, 0.1).toFixed(1) : null)),
});

const totalColumn = () => ({
  heading: "Total", class: "number", sort: ({ counts }) => counts[lead].inclusive,
  cell: ({ counts }) => (counts[lead].inclusive ? percent(counts[lead].inclusive / totalOf(lead)) : null),
});

const countColumns = () => eventTotals.map((total, event) => ({
  heading: total.event, class: "number minor", sort: ({ counts }) => counts[event].value,
  cell: ownCell(({ counts: { [event]: { value, cause } } }) =>
    (!value && totalOf(event) && !profile.events[event].attributed ? "–" : roughly(withUnit(total, value), cause, cause))),
}));

const metricColumns = (rows) => (rows[0]?.metrics ?? []).map(({ name }) => {
  const metricOf = ({ metrics }) => metrics?.find((metric) => metric.name === name);
  return {
    heading: name, class: "number minor", sort: (row) => metricOf(row)?.value,
    cell: ownCell((row) => {
      const metric = metricOf(row);
      return metric && roughly(number(metric.value), metric.status === "suspect", metric.cause);
    }),
  };
});

// The rows that the page leaves out, and each cause of a remainder, so that a table adds up.
function otherRows({ rows, more }) {
  const sumRow = (label, valueOf) => ({
    label, counts: eventTotals.map((_, event) => ({ value: valueOf(event), share: valueOf(event) / totalOf(event) })),
  });
  const listed = (event) => rows.reduce((sum, { counts }) => sum + counts[event].value, 0);
  const { names, remainders } = profile.data;
  const remainder = (cause) => (event) =>
    (remainders.find(([of, name]) => of === event && name === cause)?.[2] ?? 0) * (eventTotals[event].scale ?? 1);
  return [
    ...more ? [sumRow(`(${whole(more)} more)`, (event) => profile.events[event].attributed - listed(event))] : [],
    ...[...new Set(remainders.map(([, cause]) => cause))].map((cause) => sumRow(`(${names[cause]})`, remainder(cause))),
  ].filter(hasOwn);
}

function functionCell(row) {
  const name = functionName(row), text = shortName(name) + (row.inlined_in ? ` in ${shortName(row.inlined_in, 50)}` : "");
  const click = (event) => {
    event.preventDefault();
    showSourceOf(row);
  };
  return row.file ? html("a", { href: "#source", title: name, click }, text) : html("span", { title: name }, text);
}

function nameColumns(by) {
  const name = (heading, cell) => ({ heading, class: "name", cell: (row) => row.label ?? cell(row) });
  const module = { heading: "Module", class: "faint", cell: (row) => row.module };
  const place = (heading) => ({
    heading, class: "faint place",
    cell: ({ file, line, cause }) =>
      (file ? html("span", { title: file }, baseName(file) + (line ? `:${line}` : "")) : cause && `(${cause})`),
  });
  return {
    function: [name("Function", functionCell), place("File"), module],
    line: [name("Function", functionCell), place("Line"), module],
    file: [name("File", (row) => row.file ?? functionName(row))],
    module: [name("Module", (row) => row.path ?? row.module)],
    thread: [name("Thread", (row) => row.thread ?? "[unknown]"),
      ...["pid", "tid"].map((key) =>
        ({ heading: key.toUpperCase(), class: "number", sort: (row) => row[key], cell: (row) => row[key]?.toString() }))],
  }[by];
}

function rowsTable(by) {
  const grouping = groupings.get(by), [name, ...places] = nameColumns(by);
  const rows = [...grouping.rows, ...otherRows(grouping)].sort((a, b) => b.counts[lead].value - a.counts[lead].value);
  return table([name, shareColumn(), marginColumn(), ...by === "thread" ? [] : [totalColumn()],
    ...metricColumns(grouping.rows), ...countColumns(), ...places],
  rows, { limit: 20, rowClass: (row) => (row.label ? "other" : null) });
}

function legend() {
  const { samples, attributed } = profile.events[lead], exact = !samples || samples >= attributed;
  return [`Share is the part of all ${eventTotals[lead].event} that happened in the row itself.`,
    profile.stacks && "Total includes all that it calls.",
    !exact && `± is the share's 95% interval in points, from ${plural(samples, "sample")}, ` +
      "and ~ marks a figure that rests on few samples or is suspect."].filter(Boolean).join(" ");
}

// A menu starts at its first option, so what the profile was saved with is put there.
const startingWith = (first, all) => [first, ...all.filter((item) => item !== first)];

function showProfile() {
  const holder = html("div", {}), hint = html("p", { class: "hint" });
  const events = startingWith(lead, [...eventTotals.keys()]);
  const kinds = startingWith(profile.by, ["function", "line", "file", "module", "thread"]);
  let by;
  const eventMenu = menu("event", "Event", events.map((event) => eventTotals[event].event), (index) => {
    lead = events[index];
    followers.forEach((draw) => draw());
  });
  const byMenu = menu("by", "By", kinds, (index) => {
    by = kinds[index];
    holder.replaceChildren(rowsTable(by));
  });
  followers.push(() => holder.replaceChildren(rowsTable(by)));
  onEvent(() => hint.replaceChildren(legend()));
  section("Profile", html("div", { class: "controls" }, byMenu, events.length > 1 ? eventMenu : null), holder, hint);
}

if (eventTotals.length) showProfile();
