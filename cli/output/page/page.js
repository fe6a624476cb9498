// SPDX-License-Identifier: MIT
// What every page shares. Text reaches a page only as text nodes, never as markup.
"use strict";

const load = (kind) =>
  Array.from(document.querySelectorAll(`script.${kind}`), (data) => JSON.parse(data.textContent));

// An attribute that is a function listens for the event of its name. Nulls are left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child != null) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

// Numbers and words

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const whole = formatter({ maximumFractionDigits: 0 });
const fourDigits = formatter({ maximumSignificantDigits: 4 });
const number = (value) => (value == null ? "–" : (Math.abs(value) >= 1000 ? whole : fourDigits)(value));
const percent = (fraction) => (fraction == null ? "–" : `${(100 * fraction).toFixed(1)}%`);
const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

// "1.23M"
function brief(value) {
  const rounded = Number(value.toPrecision(3));
  const power = clamp(Math.floor(Math.log10(Math.abs(rounded)) / 3), 0, 5);
  return Number((rounded / 1000 ** power).toPrecision(3)) + ["", "k", "M", "G", "T", "P"][power];
}

function duration(ns) {
  const power = clamp(Math.floor(Math.log10(Math.abs(ns)) / 3), 0, 3);
  return `${number(ns / 1000 ** power)} ${["ns", "µs", "ms", "s"][power]}`;
}

const verdict = (status, cause) => (cause ? `${status}: ${cause}` : status);

// As it would be typed to a shell.
const commandLine = (words) =>
  words.map((word) => (/^[^\s'"$`\\|&;<>()*?]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

// Shows what stands between backticks as code.
const prose = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? html("code", {}, part) : part));

// Choices are kept in the address, so that they outlast Back and Reload, and a link carries them.

const recall = (key) => new URLSearchParams(location.hash.slice(1)).get(key);

function remember(key, value) {
  const choices = new URLSearchParams(location.hash.slice(1));
  if (value == null) choices.delete(key);
  else choices.set(key, value);
  try {
    history.replaceState(null, "", `#${choices}`);
  } catch {
    // A browser may refuse in a mail's preview, or when it is asked too often.
  }
}

// Calls `choose(index)` now and after each change. The browser must not restore the menu by itself,
// as it does that without an event.
function menu(key, label, options, choose) {
  const change = () => {
    remember(key, options[select.selectedIndex]);
    choose(select.selectedIndex);
  };
  const select = html("select", { id: key, autocomplete: "off", change },
    options.map((option) => html("option", {}, option)));
  select.selectedIndex = Math.max(options.indexOf(recall(key)), 0);
  choose(select.selectedIndex);
  return html("label", { class: "menu" }, `${label} `, select);
}

// The parts of a page

const contents = html("nav", { "aria-label": "Sections" });

function heading(title, facts) {
  document.title = `${title} – hwtally`;
  document.body.append(html("header", {}, html("h1", {}, title),
    html("p", { class: "facts" }, facts.map((fact) => html("span", {}, fact))), contents));
}

function section(title, ...content) {
  const id = title.toLowerCase().replace(/\W+/g, "-");
  const node = html("section", { id }, html("h2", { tabindex: -1 }, title), ...content);
  const click = (event) => {
    event.preventDefault();
    node.firstChild.focus({ preventScroll: true });
    node.scrollIntoView();
  };
  contents.append(html("a", { href: `#${id}`, click }, title));
  document.body.append(node);
  return node;
}

// Findings of one cause that have one fix share a box.
function showFindings(findings) {
  const groups = new Map(), severities = ["error", "warning", "note"];
  for (const finding of findings) {
    const key = JSON.stringify([finding.severity, finding.cause, finding.fix]);
    groups.set(key, [...groups.get(key) ?? [], finding]);
  }
  const paragraph = (label, text) => (text ? html("p", {}, label && html("b", {}, label), prose(text)) : null);
  const words = ({ message, evidence }) => [paragraph(null, message), paragraph("Evidence: ", evidence)];
  const box = (group) => html("div", { class: `finding ${group[0].severity}` },
    html("h3", {}, `${group[0].severity}: ${group[0].cause}`),
    group.slice(0, group.length > 5 ? 3 : 5).map(words),
    group.length > 5 ? html("details", {}, html("summary", {}, `${group.length - 3} more`), group.slice(3).map(words)) : null,
    paragraph("Fix: ", group[0].fix));
  const gravity = ([{ severity }]) => severities.indexOf(severity);
  if (groups.size) section("Findings", [...groups.values()].sort((a, b) => gravity(a) - gravity(b)).map(box));
}
