// SPDX-License-Identifier: MIT
// A profile's flame graph. Callers are above their callees, and a box is as wide as its share.
"use strict";

const FLAME_ROW_PX = 22, FLAME_LETTER_PX = 7.3, FLAME_HUES = [28, 205, 130, 290, 52, 350, 170];

// Stacks that differ only in their lines become one node. Without stacks, modules are the top row.
function flameTree() {
  const { names, frames, stacks, costs, remainders } = profile.data;
  const root = { name: `all ${eventTotals[lead].event}`, value: 0, own: 0, depth: 0, children: new Map() };
  const hues = new Map(groupings.get("module").rows.map(({ path }, i) => [path, FLAME_HUES[i % FLAME_HUES.length]]));
  const scale = eventTotals[lead].scale ?? 1;
  const child = (parent, key, describe) => {
    if (!parent.children.has(key))
      parent.children.set(key, { ...describe(), parent, value: 0, own: 0, depth: parent.depth + 1, children: new Map() });
    return parent.children.get(key);
  };
  const add = (node, ticks) => {
    node.own += ticks * scale;
    for (; node; node = node.parent) node.value += ticks * scale;
  };
  const nodes = [];
  for (const [caller, frame] of stacks) {
    const [name, path, , home, cause, , inlined, address] = frames[frame], module = baseName(names[path]);
    const hue = module == null ? null : hues.get(names[path]) ?? FLAME_HUES.at(-1);
    const top = profile.stacks ? root : child(root, `module ${path}`, () => ({ name: module ?? "[unknown]", hue }));
    nodes.push(child(nodes[caller] ?? top, `${name} ${path} ${home} ${address} ${path < 0 && cause}`, () => ({
      name: functionName({ function: names[name], module, cause: names[cause], address: address && `0x${address.toString(16)}` }),
      module, hue, inlined,
    })));
  }
  for (const [stack, , event, ticks] of costs) if (event === lead) add(nodes[stack], ticks);
  for (const [event, cause, ticks] of remainders)
    if (event === lead) add(child(root, `remainder ${cause}`, () => ({ name: `(${names[cause]})` })), ticks);
  for (const todo = [root]; todo.length;) {
    const node = todo.pop();
    node.children = [...node.children.values()].filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
    for (const next of node.children) todo.push(next);
  }
  return root;
}

// A match inside another match is counted once.
function matchedValue(node, matches) {
  return matches(node) ? node.value : node.children.reduce((sum, next) => sum + matchedValue(next, matches), 0);
}

// A box cuts off the end of its text, so a name that does not fit loses its outer scopes first.
function boxLabel(name, room) {
  let label = shortName(name, room, 4000);
  if (label.length > room) label = label.replace(/(<…>|\(…\)|(?<=\w)(?<!operator)\(\))( const)?/g, "");
  for (let scope; label.length > room && (scope = label.indexOf("::")) >= 0;) label = label.slice(scope + 2);
  return label;
}

function describeNode(node, root) {
  const facts = [`${percent(node.value / root.value)} (${withUnit(eventTotals[lead], node.value)})`];
  if (node.children.length && node.module) facts.push(`${percent(node.own / root.value)} itself`);
  if (node.module) facts.push(node.inlined ? `inlined, in ${node.module}` : `in ${node.module}`);
  return facts.join(", ");
}

function showFlameGraph() {
  let root, zoomed, current, boxes = new Map();
  const graph = html("div", { class: "flame", role: "tree", "aria-label": "Flame graph", keydown: (event) => press(event) });
  const detail = html("p", { class: "flame-detail clipped" }), found = html("span", { class: "faint", role: "status" });
  const search = html("input", { type: "search", id: "search", placeholder: "Search", autocomplete: "off",
    "aria-label": "Search the flame graph", input: () => { remember("search", search.value || null); draw(); } });
  const reset = html("button", { id: "zoom-out", click: () => zoom(root) }, "Zoom out");
  const matches = (node) =>
    search.value !== "" && node !== root && node.name.toLowerCase().includes(search.value.toLowerCase());
  const explain = (node) => detail.replaceChildren(html("b", {}, shortName(node.name, 160)), ` ${describeNode(node, root)}`);

  function addBox(node, left, width) {
    const classes = ["clipped", node.hue == null && "plain", matches(node) && "match", node.depth < zoomed.depth && "above"];
    const box = html("div", {
      class: classes.filter(Boolean).join(" "), role: "treeitem", "aria-level": node.depth + 1, tabindex: -1,
      "aria-label": `${shortName(node.name)}, ${describeNode(node, root)}`,
      style: `left: ${100 * left}%; width: ${100 * width}%; top: ${node.depth * FLAME_ROW_PX}px; --hue: ${node.hue ?? 0}`,
      click: () => zoom(node), pointerenter: () => explain(node), focus: () => select(node),
    }, width * pixels > 24 ? boxLabel(node.name, width * pixels / FLAME_LETTER_PX - 1) : null);
    boxes.set(node, box);
  }

  let pixels = 0;
  function addBoxes(node, left) {
    addBox(node, left, node.value / zoomed.value);
    for (const next of node.children) {
      if (next.value / zoomed.value * pixels < 1.5) break;
      addBoxes(next, left);
      left += next.value / zoomed.value;
    }
  }

  function draw() {
    const hadFocus = graph.contains(document.activeElement), above = [];
    pixels = graph.clientWidth || 1000;
    boxes = new Map();
    for (let node = zoomed.parent; node; node = node.parent) above.unshift(node);
    above.forEach((node) => addBox(node, 0, 1));
    if (root.value) addBoxes(zoomed, 0);
    graph.replaceChildren();
    for (const box of boxes.values()) graph.append(box);
    graph.style.height = `${FLAME_ROW_PX * [...boxes.keys()].reduce((most, { depth }) => Math.max(most, depth + 1), 0)}px`;
    graph.classList.toggle("searching", search.value !== "");
    const matched = matchedValue(root, matches);
    found.textContent = search.value && (matched ? `${percent(matched / root.value)} matches` : "nothing matches");
    reset.disabled = zoomed === root;
    if (root.value) select(boxes.has(current) ? current : zoomed);
    if (hadFocus) boxes.get(current)?.focus({ preventScroll: true });
  }

  // Only one box is reached by Tab; the arrows lead to the others.
  function select(node) {
    boxes.get(current)?.setAttribute("tabindex", -1);
    current = node;
    boxes.get(node).setAttribute("tabindex", 0);
    explain(node);
  }

  function zoom(node) {
    current = zoomed = node;
    draw();
  }

  function press(event) {
    const level = [...boxes.keys()].filter(({ depth }) => depth === current.depth), at = level.indexOf(current);
    const move = (node) => () => boxes.get(node)?.focus();
    const action = {
      ArrowUp: move(current.parent), ArrowDown: move(current.children.find((node) => boxes.has(node))),
      ArrowLeft: move(level[at - 1]), ArrowRight: move(level[at + 1]), Home: move(zoomed),
      Enter: () => zoom(current), " ": () => zoom(current), Escape: () => zoom(root), "/": () => search.focus(),
    }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  search.value = recall("search") ?? "";
  section("Flame graph", html("div", { class: "controls on-screen" }, search, reset, found), detail, graph,
    html("p", { class: "hint" }, profile.stacks ? "Each function is above those that it calls, and has its module's colour. " :
      "This profile has no call stacks; hwtally profile -g records them. ",
    html("span", { class: "on-screen" }, "Click a box to zoom, or use the arrows, Enter and Escape.")));
  onEvent(() => zoom(root = flameTree()));
  new ResizeObserver(() => graph.clientWidth !== pixels && requestAnimationFrame(draw)).observe(graph);
}

if (eventTotals.length) showFlameGraph();
