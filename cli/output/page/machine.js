// SPDX-License-Identifier: MIT
// The end of a result's page: its findings, and where it was measured.
"use strict";

function showMachine() {
  const machine = { ...result.machine, ...result.job };
  const facts = [["Processor", "name"], ["Vendor", "vendor"], ["Family", "family"], ["Model", "model"],
    ["CPUs", "cpus"], ["Hypervisor", "hypervisor"], ["Host", "host"], ["Rank", "rank"]];
  section("Machine", machine.vendor ?
    table(facts.map(([heading, key]) => ({ heading, cell: () => (machine[key] || key === "rank" ? machine[key]?.toString() : null) })), [machine]) :
    html("p", { class: "faint" }, "The file does not record it."));
}

showFindings(result.findings);
showMachine();
