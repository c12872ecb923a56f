"use strict";
// Text from a run enters the page only as text nodes, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const PAGE_ROWS = 100;
const FILTERS = {
  tally: "outcome", op: "operator", dtype: "dtype", expect: "expectation", reason: "reason",
  change: "change", finding: "finding", cann: "cann verdict",
};
const URGENCY = ["failed", "errors", "known failures", "refused", "skipped", "passed", "contract only"];
const form = document.getElementById("filters");
const table = document.getElementById("table");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function cell(name, row) {
  const column = data.columns[name];
  return column.values[column.codes[row]];
}

// One case in full

const blocks = new Map();

async function detailsOf(row) {
  const at = Math.floor(row / data.block);
  if (!blocks.has(at)) {
    const packed = Uint8Array.from(atob(data.details[at]), (letter) => letter.charCodeAt(0));
    blocks.set(at, new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).json());
  }
  return (await blocks.get(at))[row % data.block];
}

function picture({ rows, columns, cells }, shape) {
  const width = Math.min(Math.floor(480 / columns), 24), height = Math.min(Math.floor(120 / rows), 24);
  const canvas = element("canvas", { width: columns * width, height: rows * height, role: "img", ariaLabel: "where the bad elements lie" });
  const pen = canvas.getContext("2d"), bits = atob(cells);
  for (let at = 0; at < rows * columns; at++) {
    pen.fillStyle = bits.charCodeAt(at >> 3) & (128 >> (at & 7)) ? "#d1242f" : "#dfe6ec";
    pen.fillRect((at % columns) * width, Math.floor(at / columns) * height, width - 1, height - 1);
  }
  const across = shape.at(-1) ?? 1, down = shape.slice(0, -1).reduce((product, length) => product * length, 1);
  const caption = `Red ${rows * columns < across * down ? "cells hold bad elements" : "elements are bad"}. ` +
    `Across: the last axis (${across}).` + (shape.length > 1 ? ` Down: the others (${down}).` : "");
  return element("figure", {}, canvas, element("figcaption", { className: "quiet" }, caption));
}

function worstValues(worst) {
  const line = (tag, texts) => element("tr", {}, ...texts.map((text) => element(tag, {}, text)));
  const heading = line("th", ["Worst at", "Actual", "Expected", "Error", "Allowed"]);
  return element("table", { className: "worst" }, heading, ...worst.map((texts) => line("td", texts)));
}

async function fill(box, row) {
  const { rerun, facts, files, lost, outputs } = await detailsOf(row);
  const quiet = (...children) => element("div", { className: "quiet" }, ...children);
  box.replaceChildren(
    ...outputs.flatMap((output) => [
      element("div", { className: "output" },
        output.picture && picture(output.picture, output.shape), output.worst.length && worstValues(output.worst)),
      quiet(element("b", {}, output.name), `: ${output.figures}. ${output.verdicts}.`),
    ]),
    element("code", { className: "command" }, rerun),
    files && quiet("data: ", element("a", { href: `./${data.run}/${files[1]}/` }, files[0])),
    lost ? quiet("its data was not kept; see --keep-mib") : "",
    ...Object.entries(facts).map(([name, text]) => quiet(`${name}: ${text}`)),
  );
}

for (const example of document.querySelectorAll("details[data-row]")) {
  const show = () => example.open && fill(example.querySelector(".evidence"), Number(example.dataset.row));
  example.addEventListener("toggle", show);
  show();
}

// The table of cases

const ranks = data.columns.tally.values.map((tally) => URGENCY.indexOf(tally));
const urgency = data.columns.tally.codes.map((code, row) => 2 * ranks[code] + !cell("change", row).includes("new_failure"));
const byUrgency = [...data.cases.keys()].sort((one, other) => urgency[one] - urgency[other]);
const lowerIds = data.cases.map((id) => id.toLowerCase());
const lowerMessages = data.columns.message.values.map((message) => message.toLowerCase());
let matching = byUrgency, first = 0, sortedBy = null;

function wordsOf(name, value) {
  return name === "change" ? value.split(" ") : [value];
}

function filter() {
  const text = form.elements.text.value.trim().toLowerCase();
  const inMessage = lowerMessages.map((message) => message.includes(text));
  matching = byUrgency.filter((row) => lowerIds[row].includes(text) || inMessage[data.columns.message.codes[row]]);
  for (const { name, value } of form.querySelectorAll("select")) {
    const { values, codes } = data.columns[name];
    const wanted = values.map((each) => !value || wordsOf(name, each).includes(value));
    matching = matching.filter((row) => wanted[codes[row]]);
  }
  if (sortedBy) matching.sort((one, other) => (data[sortedBy][other] ?? -1) - (data[sortedBy][one] ?? -1));
  turnTo(0);
}

function tableRow(row) {
  const tally = cell("tally", row), used = data.used[row], reason = cell("reason", row);
  const outcome = tally === "contract only" ? tally : `${tally.replace(/s$/, "")} on ${data.backend}`;
  const tone = { failed: "bad", errors: "bad", "known failures": "warn", refused: "warn", skipped: "warn" }[tally] ?? "";
  const opener = element("button", { type: "button", ariaExpanded: "false" }, data.cases[row]);
  const line = element("tr", {},
    element("td", {}, opener),
    element("td", { className: `whole ${tone}` }, outcome, reason && element("div", {}, reason),
      element("div", { className: "quiet" }, cell("change", row).replaceAll(" ", ", ").replaceAll("_", " "))),
    element("td", { className: "number whole" }, used === null ? "" : used >= 100 ? "far over" : `${(100 * used).toFixed(0)}%`),
    element("td", { className: "whole" }, cell("cann", row)),
    data.ms && element("td", { className: "number whole" }, data.ms[row]?.toFixed(3)),
    element("td", { className: "message" }, cell("message", row)));
  const box = element("td", { className: "evidence", colSpan: line.cells.length }), below = element("tr", {}, box);
  opener.addEventListener("click", () => {
    opener.ariaExpanded = String(!below.isConnected);
    if (below.isConnected) return below.remove();
    line.after(below);
    fill(box, row);
  });
  return line;
}

function turnTo(start) {
  first = start;
  const rows = matching.slice(first, first + PAGE_ROWS), count = (number) => number.toLocaleString("en");
  table.tBodies[0].replaceChildren(...rows.map(tableRow));
  document.getElementById("shown").textContent =
    rows.length ? `${count(first + 1)} to ${count(first + rows.length)} of ${count(matching.length)}` : "no case matches";
  document.getElementById("previous").disabled = first === 0;
  document.getElementById("next").disabled = first + PAGE_ROWS >= matching.length;
}

for (const [name, label] of Object.entries(FILTERS)) {
  const found = name === "tally" ? URGENCY : data.columns[name].values.flatMap((value) => wordsOf(name, value));
  const values = [...new Set(found)].filter(Boolean);
  if (name !== "tally") values.sort(new Intl.Collator("en", { numeric: true }).compare);
  const options = values.map((value) => element("option", { value }, value));
  const select = element("select", { name, ariaLabel: label }, element("option", { value: "" }, `any ${label}`), ...options);
  if (values.length) form.lastElementChild.before(select);
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setTimeout(filter));
document.getElementById("previous").addEventListener("click", () => turnTo(first - PAGE_ROWS));
document.getElementById("next").addEventListener("click", () => turnTo(first + PAGE_ROWS));

const sorters = table.querySelectorAll("[data-sort]");
for (const sorter of sorters) {
  sorter.addEventListener("click", () => {
    sortedBy = sortedBy === sorter.dataset.sort ? null : sorter.dataset.sort;
    sorters.forEach((each) => (each.ariaPressed = String(each.dataset.sort === sortedBy)));
    filter();
  });
}

// A link to the table carries the filters to set.
for (const link of document.querySelectorAll('a[href="#cases"]')) {
  link.addEventListener("click", () => {
    for (const control of form.querySelectorAll("input, select")) control.value = link.dataset[control.name] ?? "";
    filter();
  });
}
filter();
