// SPDX-License-Identifier: MIT
// A heat map: one count or metric over time, with a row for each CPU, task or rank. A value sets how
// opaque its cell is, so an idle cell is close to the page's own colour, be that light or dark.
"use strict";

const LABELS_MAX = 32;
const TASKS_AT_FIRST = 32;
const IDLE_OPACITY = 0.06; // tells a zero from a time without the row
const CELL_PIXELS = 4; // the lowest one of a cell's carries its mark

function colourOf(name) {
  const pen = html("canvas", {}).getContext("2d");
  pen.fillStyle = getComputedStyle(document.documentElement).getPropertyValue(name);
  return pen.fillStyle.match(/\w\w/g).map((hex) => parseInt(hex, 16));
}

function paintRow(image, row, columns, { low, peak }, colours) {
  const paint = (x, line, colour, opacity) => {
    const at = 4 * ((row * CELL_PIXELS + line) * image.width + x);
    image.data[at] = colour[0];
    image.data[at + 1] = colour[1];
    image.data[at + 2] = colour[2];
    image.data[at + 3] = 255 * opacity;
  };
  for (const column of columns.filter(({ known, status }) => known || status)) {
    const from = Math.min(Math.round(image.width * fractionOf(column.from)), image.width - 1);
    const to = Math.max(Math.round(image.width * fractionOf(column.to)), from + 1);
    const mark = column.status >= SUSPECT ? colours.error : colours.warning;
    for (let x = from; x < to; x++) {
      for (let line = 0; line < CELL_PIXELS; line++) {
        if (!column.known) paint(x, line, colours.error, 0.25);
        else if (column.status && line === CELL_PIXELS - 1) paint(x, line, mark, 0.85);
        else paint(x, line, colours.heat, IDLE_OPACITY + (1 - IDLE_OPACITY) * (column.high - low) / (peak - low));
      }
    }
  }
}

// Each band has a label and a canvas. It is one row, unless the rows are too many to label.
function heatPlot(rows, perBand) {
  const bands = Array.from({ length: Math.ceil(rows.length / perBand) }, (_, i) => {
    const count = Math.min(perBand, rows.length - i * perBand), style = `grid-row: ${i + 1}`;
    const canvas = html("canvas", { height: perBand * CELL_PIXELS });
    return { first: i * perBand, count, canvas, nodes: [html("div", { class: "label", style }, rows[i * perBand].place),
      html("div", { class: "band", style: `${style}; min-height: ${2 * perBand}px` }, canvas)] };
  });
  const area = html("div", { class: "plot", style: `grid-row: 1 / ${bands.length + 1}` });
  const marker = area.appendChild(html("div", { class: "row", hidden: "" }));
  const times = html("div", { class: "times" }), ramp = html("span", { class: "key" });
  const plot = {
    area,
    tracks: rows,
    node: html("div", {}, html("div", { class: "heat" }, bands.map(({ nodes }) => nodes), area, times),
      html("p", { class: "keys" }, ramp, verdictKeys(rows))),
    draw(width) {
      const columns = rows.map((track) => columnsOf(track, width)), scale = scaleOf(columns.flat());
      const colours = { heat: colourOf("--heat"), warning: colourOf("--mark"), error: colourOf("--error") };
      for (const { first, count, canvas } of bands) {
        const image = new ImageData(canvas.width = width, canvas.height);
        for (let i = 0; i < count; i++) paintRow(image, i, columns[first + i], scale, colours);
        canvas.getContext("2d").putImageData(image, 0, 0);
      }
      times.replaceChildren(...timeAxis(width));
      ramp.replaceChildren(number(scale.low), html("i", { class: "ramp" }), levelText(rows[0], scale.peak),
        columns.some((row) => row.some(({ low, high }) => high > low)) ? ", by a cell's highest interval" : "");
    },
    rowAt({ clientY }) {
      const band = bands.find(({ canvas }) => clientY < canvas.getBoundingClientRect().bottom) ?? bands.at(-1);
      const box = band.canvas.getBoundingClientRect();
      return band.first + clamp(Math.floor(perBand * (clientY - box.top) / box.height), 0, band.count - 1);
    },
    rowBox(row) {
      const box = bands[Math.floor(row / perBand)].canvas.getBoundingClientRect();
      return new DOMRect(box.left, box.top + box.height * (row % perBand) / perBand, box.width, box.height / perBand);
    },
    show(column, row) {
      marker.hidden = !column || row == null;
      if (marker.hidden) return;
      const box = plot.rowBox(row);
      marker.style.top = `${box.top - area.getBoundingClientRect().top}px`;
      marker.style.height = `${box.height}px`;
    },
  };
  addPlot(plot, `${rows[0].name}, as a heat map`);
  return plot;
}

// Tasks have no order of their own, so the busiest come first.
function busiestFirst(rows) {
  const weight = (track) => { const all = join(track, 0, track.timeline.steps); return track.amounts ? all.amount : all.mean || 0; };
  return rows.map((track) => [weight(track), track]).sort(([a], [b]) => b - a).map(([, track]) => track);
}

function heatMap(placed, ofTasks) {
  const names = [...new Set(placed.map(({ name }) => name))], holder = html("div", {});
  let plot, limit = ofTasks ? TASKS_AT_FIRST : Infinity;
  const draw = (index) => {
    const all = placed.filter(({ name }) => name === names[index]);
    const rows = (ofTasks ? busiestFirst(all) : all).slice(0, limit);
    const click = () => { limit = Infinity; draw(index); };
    if (plot) removePlot(plot);
    plot = heatPlot(rows, ofTasks ? 1 : Math.ceil(rows.length / LABELS_MAX));
    holder.replaceChildren(plot.node, ...rows.length < all.length ? [html("p", { class: "hint" },
      `These are the ${rows.length} busiest. `, html("button", { class: "more", click }, `Show all ${whole(all.length)}`))] : []);
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawSoon);
  return [html("div", { class: "controls" }, menu("map", "Heat map of", names, draw)), holder];
}
