// The whole view is in the address, as in #cases?op=conv2d&sort=-used&page=2&open=conv2d/base.
// A control only changes the address, and the page is drawn from that.
const drawers = [];
let drawnFor = null;

function address() {
  const [section, ...query] = location.hash.slice(1).split("?");
  return { section, view: new URLSearchParams(query.join("?")) };
}

function hashOf(section, view) {
  const query = String(view).replaceAll("%2F", "/");
  return `#${section}${query && "?"}${query}`;
}

// A change to "" or [] removes that part. `inPlace` adds no step for Back.
function go(section, changes, inPlace = false) {
  const { view } = address();
  for (const [name, values] of Object.entries(changes)) {
    view.delete(name);
    for (const value of [values].flat()) if (value) view.append(name, value);
  }
  const hash = hashOf(section, view);
  history[inPlace || hash === location.hash ? "replaceState" : "pushState"]({ seen: true }, "", hash);
  draw();
}

function draw() {
  if (drawnFor === location.hash) return;
  drawnFor = location.hash;
  for (const drawer of drawers) drawer(address().view);
}

function reveal(section) {
  const opened = section === "cases" && document.querySelector('#table [aria-expanded="true"]');
  const target = opened || document.getElementById(section);
  if (!target) return;
  if (target.tagName === "DETAILS") target.open = true;
  if (!opened) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  // Near the top of the table, the filters and the run's name stay in sight.
  (opened && opened.closest("tr").sectionRowIndex < 2 ? document.getElementById(section) : target).scrollIntoView();
}

// After Back, Forward or a reload, the browser restores the place on the page. A new address has none yet.
function arrive() {
  draw();
  if (history.state?.seen) return;
  history.replaceState({ seen: true }, "");
  reveal(address().section);
}

addEventListener("DOMContentLoaded", arrive);
addEventListener("hashchange", arrive);

// A link to a section keeps the view. One with filters replaces those of the table of cases.
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [section, query] = link.getAttribute("href").slice(1).split("?");
  go(section, query === undefined ? {} : { ...NO_FILTERS, ...Object.fromEntries(new URLSearchParams(query)) });
  reveal(section);
});

// The address names the folds that are not as the page was written.
const folds = new Map([...document.querySelectorAll("details[id]")].map((fold) => [fold, fold.open]));
drawers.push((view) => {
  for (const [fold, wasOpen] of folds) fold.open = wasOpen !== view.getAll("toggle").includes(fold.id);
});
for (const fold of folds.keys()) {
  fold.addEventListener("toggle", () => {
    const { section, view } = address();
    const toggled = [...folds].filter(([each, wasOpen]) => each.open !== wasOpen).map(([each]) => each.id);
    if (drawnFor === null || String(toggled) === String(view.getAll("toggle"))) return;
    go(toggled.includes(fold.id) && fold.open ? fold.id : section, { toggle: toggled }, true);
  });
}

