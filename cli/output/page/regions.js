// SPDX-License-Identifier: MIT
// The regions that a program marks: each one's share of the time or of a count, and all its values.
"use strict";

// Gives the outermost regions. Time is made into a count like the others.
function regionTree() {
  const open = [{ children: [] }];
  for (const region of result.regions) {
    const time = { value: region.time_ns, exclusive: region.exclusive_ns, unit: "ns" }, parent = open[region.depth];
    const path = region.depth ? `${parent.path}/${region.name}` : region.name;
    open[region.depth + 1] = { ...region, path, time, figures: byName(figuresOf(region)), children: [] };
    parent.children.push(open[region.depth + 1]);
  }
  return open[0].children;
}

const withDescendants = (regions) => regions.flatMap((region) => [region, ...withDescendants(region.children)]);

const regionColumn = (nested) => ({
  heading: "Region", class: "name",
  cell: ({ name, path, depth, tid }) => html("span", { class: "region", style: `--depth: ${nested ? Math.min(depth, 12) : 0}` },
    nested ? name : path, tid ? html("span", { class: "faint" }, ` thread ${tid}`) : null),
});

// `name` is a count's, or null for time. Threads side by side can take more time than the run did.
function regionShares(roots, name, nested) {
  const countOf = (region) => (name ? region.figures.get(name) : region.time) ?? {};
  const ofRun = name ? byName(totals.counts).get(name)?.value :
    result.members?.reduce((sum, member) => sum + member.elapsed_ns, 0) ?? result.elapsed_ns;
  const ofRegions = roots.reduce((sum, region) => sum + (countOf(region).value ?? 0), 0);
  const total = Math.max(ofRun ?? 0, ofRegions);
  const shareColumn = (heading, key) => ({ heading, class: "number", sort: (count) => count[key],
    cell: (count) => (count[key] == null ? null : share(count[key] / total)) });
  const nests = roots.some(({ children }) => children.length);
  const columns = [
    amountColumn(nests ? "Inclusive" : name ?? "Time", "value"), shareColumn("Share", "value"),
    ...nests ? [amountColumn("Exclusive", "exclusive"), shareColumn("Exclusive share", "exclusive")] : [],
    ...SPREAD_COLUMNS, { heading: "Status", cell: statusOf },
  ].map((column) => ({ ...column, cell: (region) => column.cell(countOf(region)),
    sort: column.sort && ((region) => column.sort(countOf(region))) }));
  return [
    html("p", { class: "hint" }, `Shares are of ${withUnit(countOf(roots[0]), total)}: the ${name ?? "time"} of ` +
      `${total !== ofRun ? "the outermost regions" : result.members ? "all ranks" : "the whole run"}` +
      `${total !== ofRun || result.members ? " together" : ""}.` +
      (nests ? " Exclusive values leave out the regions inside." : "")),
    table([regionColumn(nested), { heading: "Calls", class: "number", cell: ({ calls }) => whole(calls), sort: ({ calls }) => calls },
      ...columns], nested ? roots : withDescendants(roots), nested ? { children: ({ children }) => children } : {}),
  ];
}

function showRegions() {
  const roots = regionTree(), all = withDescendants(roots), holder = html("div", { id: "shares" });
  const names = [...new Set(result.regions.flatMap(({ counts }) => [...byName(counts).keys()]))];
  let name = null, nested = true;
  const draw = () => holder.replaceChildren(...regionShares(roots, name, nested));
  section("Regions",
    html("div", { class: "controls" },
      menu("region-count", "Shares of", ["time", ...names], (index) => { name = names[index - 1] ?? null; draw(); }),
      all.length > roots.length ? menu("region-layout", "Layout", ["nested", "flat"], (index) => { nested = !index; draw(); }) : null),
    holder,
    all.some(({ figures }) => figures.size) ? html("p", { class: "hint" }, "All counts and metrics, each with the regions inside.") : null,
    figureTables(regionColumn(true), [], roots, { children: ({ children }) => children }, all));
}

if (result.regions.length) showRegions();
