// The table of cases, with its filters and pages.
const PAGE_ROWS = 100;
const SELECTING = ["night", "text", ...Object.keys(FILTERS)];
const FROM_THE_TOP = { page: "", open: "" };
const NO_FILTERS = { ...Object.fromEntries(SELECTING.map((name) => [name, ""])), ...FROM_THE_TOP };
const form = document.getElementById("filters"), table = document.getElementById("table"), pageBox = document.getElementById("page");
const sorters = [...table.querySelectorAll("[data-sort]")];
const listed = { selection: null, rows: [], page: 0, lines: new Map() };

// Numbers start with the largest. The third click gives the first order back.
function nextSort(present, name, isNumber) {
  const steps = isNumber ? [`-${name}`, name] : [name, `-${name}`];
  return steps[steps.indexOf(present) + 1] ?? "";
}

function markSorted(heading, sort, name) {
  heading.ariaSort = sort === name ? "ascending" : sort === `-${name}` ? "descending" : null;
}

function drawSelect(name, label, options, value) {
  const select = form.elements[name] ?? document.getElementById("choices").appendChild(element("select", { name, ariaLabel: label }));
  // An address may name what this run lacks. The box must still say why the table is empty.
  if (!options.some(([each]) => each === value)) options.push([value, value]);
  if (String([...select.options].map((option) => option.value)) !== String(options.map(([each]) => each))) {
    select.replaceChildren(...options.map(([each, text]) => element("option", { value: each }, text)));
  }
  Object.assign(select, { value, hidden: options.length < 2, className: value && "chosen" });
}

function drawFilters(night, view) {
  if (form.elements.text.value !== (view.get("text") ?? "")) form.elements.text.value = view.get("text") ?? "";
  const nights = nightSources.map((source, at) => [at + 1 < nightSources.length ? String(at + 1) : "", `${at + 1}. ${source.dataset.name}`]);
  drawSelect("night", _("Run"), nights, night.isLatest ? "" : view.get("night"));
  for (const [name, label] of Object.entries(FILTERS)) {
    const values = [...new Set(night.columns[name].values.flatMap((value) => choicesFor(name, value)))].filter(Boolean);
    const options = name === "tally"
      ? [["bad", _("failed or erred")], ...URGENCY.map((tally) => [tally, settings.tallies[tally].label])]
      : values.sort(collator.compare).map((value) => [value, shownText(name, value)]);
    drawSelect(name, label, [["", _("{filter}: any", { filter: label })], ...options], view.get(name) ?? "");
  }
  const notice = document.getElementById("earlier");
  notice.hidden = night.isLatest;
  notice.textContent = _("This is the earlier run {name}. Only its cases that did not pass, or were fixed, are listed.", night) +
    (night.dropped ? ` ${_("Its own report has {n} more of them.", { n: count(night.dropped) })}` : "");
}

function tableRow(night, row) {
  const text = (name) => shownText(name, cell(night, name, row)), id = night.cases[row];
  const opener = element("button", { type: "button", ariaExpanded: "false" }, id);
  opener.addEventListener("click", () => {
    const open = address().view.getAll("open");
    go("cases", { open: open.includes(id) ? open.filter((each) => each !== id) : [...open, id], page: listed.page > 1 && String(listed.page) });
  });
  const cells = sorters.map(({ dataset: { sort: name }, textContent: label }) => {
    if (name === "case") return element("th", { scope: "row" }, opener);
    if (name === "outcome") {
      return element("td", { className: `outcome ${settings.tallies[cell(night, "tally", row)].tone}` }, text("tally"),
        text("reason") && element("div", {}, text("reason")), text("change") && element("div", { className: "small" }, text("change")));
    }
    if (name === "message") return element("td", { className: "message" }, text(name));
    const isNumber = name in NUMBER_TEXTS;
    const made = element("td", { className: isNumber ? "number whole" : "whole" }, isNumber ? numberText(name, night.numbers[name]?.[row] ?? null) : text(name));
    made.dataset.label = label;
    return made;
  });
  return element("tr", {}, ...cells);
}

function drawPage(night, page, pages) {
  const first = (page - 1) * PAGE_ROWS, rows = listed.rows.slice(first, first + PAGE_ROWS);
  Object.assign(listed, { page, lines: new Map(rows.map((row) => [row, tableRow(night, row)])) });
  table.tBodies[0].replaceChildren(...listed.lines.values());
  const range = { n: count(first + 1), n2: count(first + rows.length), n3: count(listed.rows.length) };
  document.getElementById("shown").textContent = rows.length ? _("{n} to {n2} of {n3}", range) : _("no case matches");
  document.getElementById("pages").textContent = `/ ${count(pages)}`;
  Object.assign(pageBox, { max: pages, value: page });
  // Not `disabled`, which would take the focus from the button that reached the last page.
  for (const button of document.querySelectorAll("[data-turn]")) button.ariaDisabled = String(page === (button.dataset.turn < 0 ? 1 : pages));
}

function drawOpened(night, open) {
  for (const [row, line] of listed.lines) {
    const opener = line.querySelector("button"), isWanted = open.includes(night.cases[row]);
    if (String(isWanted) === opener.ariaExpanded) continue;
    opener.ariaExpanded = String(isWanted);
    if (isWanted) {
      const box = element("td", { className: "evidence", colSpan: line.cells.length });
      line.after(element("tr", { className: "opened" }, box));
      fill(box, night, row);
    } else line.nextElementSibling.remove();
  }
}

drawers.push((view) => {
  const night = nightNumbered(view.get("night")), open = view.getAll("open");
  const selection = JSON.stringify([...SELECTING, "sort"].map((name) => view.get(name)));
  if (selection !== listed.selection) {
    Object.assign(listed, { selection, rows: matchingRows(night, view), page: 0 });
    drawFilters(night, view);
    for (const sorter of sorters) markSorted(sorter.parentElement, view.get("sort"), sorter.dataset.sort);
  }
  const pages = Math.max(Math.ceil(listed.rows.length / PAGE_ROWS), 1);
  const ofTheOpen = open.length ? Math.floor(listed.rows.indexOf(night.cases.indexOf(open[0])) / PAGE_ROWS) + 1 : 1;
  const page = Math.min(Math.max(parseInt(view.get("page")) || ofTheOpen, 1), pages);
  if (page !== listed.page) drawPage(night, page, pages);
  drawOpened(night, open);
});

function turnTo(page) {
  go("cases", { ...FROM_THE_TOP, page: page > 1 && String(page) });
  if (table.getBoundingClientRect().top < 0) reveal("cases");
}

// The keys of one search are one step for Back.
let typedAt = null;
function filterBy({ target: { name, value }, isComposing }) {
  if (isComposing) return;
  go("cases", { [name]: value, ...FROM_THE_TOP, ...(name === "night" && { finding: "" }) }, name === "text" && typedAt === location.hash);
  typedAt = name === "text" ? location.hash : null;
}

form.addEventListener("input", filterBy);
form.addEventListener("compositionend", filterBy);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  go("cases", { ...NO_FILTERS, sort: "" });
});
pageBox.addEventListener("change", () => turnTo(Math.min(Math.floor(pageBox.value), pageBox.max)));
for (const button of document.querySelectorAll("[data-turn]")) {
  button.addEventListener("click", () => button.ariaDisabled === "true" || turnTo(listed.page + Number(button.dataset.turn)));
}
for (const sorter of sorters) {
  const name = sorter.dataset.sort;
  sorter.addEventListener("click", () => go("cases", { sort: nextSort(address().view.get("sort"), name, name in NUMBER_TEXTS), ...FROM_THE_TOP }));
}

