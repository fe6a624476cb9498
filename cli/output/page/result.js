// SPDX-License-Identifier: MIT
// A result's heading, and how its counts and metrics are named and spelt in every section.
"use strict";

const [result] = load("result");
const [totals = result] = load("sum");
const ofTasks = ["thread", "process", "cgroup"].includes(result.per);

const figuresOf = ({ counts, metrics }) => [...counts, ...metrics];
const nameOf = (figure) => figure.event ?? figure.name;

// "cpu 3", "socket 0 core 2" or "worker 812/815", as in the terminal.
const placeOf = (figure) => [
  figure.cgroup, figure.comm, figure.tid ? `${figure.pid}/${figure.tid}` : figure.pid,
  ...(figure.cpu != null ? ["cpu"] : ["socket", "core", "box", "die", "node"])
    .filter((key) => figure[key] != null).map((key) => `${key} ${figure[key]}`),
].filter(Boolean).join(" ");

// A name that comes again gets a number.
function byName(figures) {
  const named = new Map();
  for (const figure of figures) {
    let name = nameOf(figure);
    for (let i = 2; named.has(name); i++) name = `${nameOf(figure)} (${i})`;
    named.set(name, figure);
  }
  return named;
}

// Times are shown in milliseconds.
const unitOf = ({ unit }) => (unit === "ns" ? "ms" : unit === "ratio" ? "" : unit ?? "");
const amountOf = (figure, value) => number(figure.unit === "ns" && value != null ? value / 1e6 : value);
const withUnit = (figure, value) =>
  (value != null && unitOf(figure) ? `${amountOf(figure, value)} ${unitOf(figure)}` : amountOf(figure, value));

function statusOf(figure) {
  const notes = [verdict(figure.status, figure.cause)];
  if (figure.status === "scaled" && figure.running_share) notes.push(`ran ${number(100 * figure.running_share)}%`);
  if (figure.status !== "missing" && ["user", "kernel"].includes(figure.rings)) notes.push(`${figure.rings} only`);
  return figure.status && html("span", { class: figure.status }, notes.join(", "));
}

function showHeading() {
  const facts = [duration(result.elapsed_ns), `${result.backend} backend`];
  if (result.target && result.target !== "command") facts.push(result.target);
  if (result.elapsed_runs_ns) facts.push(`mean of ${result.elapsed_runs_ns.length} runs`);
  if (result.job?.merged) facts.push(`sum of ${plural(result.job.merged, "result")}`);
  if (result.members?.some(({ command }) => commandLine(command) !== commandLine(result.command))) facts.push("their commands differ");
  if (result.findings.some(({ cause }) => cause === "part-of-series")) facts.push("only a part of the run");
  if (result.machine.name) facts.push(result.machine.name);
  if (result.signal) facts.push(html("b", { class: "error" }, `killed by signal ${result.signal}`));
  else if (result.exit_status) facts.push(html("b", { class: "error" }, `exit status ${result.exit_status}`));
  const warnings = result.findings.filter(({ severity }) => severity !== "note").length;
  if (warnings) facts.push(html("span", { class: "warning" }, `${plural(warnings, "warning")} under Findings`));
  heading(commandLine(result.command) || result.target || "hwtally", facts);
}

showHeading();
