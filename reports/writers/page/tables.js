// The other tables are written whole, and sorted in place.
function cellKey(cell, isNumber) {
  const text = cell.dataset.value ?? cell.textContent.trim();
  const number = text === "inf" ? Infinity : parseFloat(text.replaceAll(",", ""));
  return isNumber ? (Number.isNaN(number) ? null : number) : text || null;
}

for (const sortable of document.querySelectorAll("table[data-sortable]")) {
  const key = `sort-${sortable.dataset.sortable}`, headings = [...sortable.tHead.rows[0].cells], rows = [...sortable.tBodies[0].rows];
  const isNumber = (at) => headings[at].classList.contains("number");
  let sortedBy = null;
  for (const [at, heading] of headings.entries()) {
    if ("unsorted" in heading.dataset) continue;
    const button = heading.appendChild(element("button", { type: "button" }, ...heading.childNodes));
    button.addEventListener("click", () => go(sortable.closest("details")?.id ?? sortable.dataset.sortable, { [key]: nextSort(sortedBy, String(at + 1), isNumber(at)) }));
  }
  drawers.push((view) => {
    if (sortedBy === view.get(key)) return;
    sortedBy = view.get(key);
    const at = Math.abs(sortedBy) - 1, keyOf = (row) => cellKey(row.cells[at], isNumber(at));
    headings.forEach((heading, each) => markSorted(heading, sortedBy, String(each + 1)));
    sortable.tBodies[0].append(...(headings[at] ? inOrder(rows, keyOf, sortedBy < 0, isNumber(at) ? undefined : collator.compare) : rows));
  });
}

// A long trend starts at its latest runs.
document.querySelector(".trend")?.parentElement.scrollTo({ left: 1e6 });
