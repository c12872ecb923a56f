// Which rows of a run an address asks for, and in what order.
const URGENCY = Object.keys(settings.tallies), INFINITE = 1e300;
const FILTERS = {
  tally: _("Outcome"), op: _("Operator"), dtype: _("dtype"), expect: _("Expectation"), reason: _("Reason"),
  change: _("Change"), finding: _("Finding"), cann: _("CANN rule"),
};
const errorText = (value) => (value >= INFINITE ? "inf" : value && value.toExponential(2));
const NUMBER_TEXTS = {
  used: (value) => (value >= 100 ? _("far over") : `${(100 * value).toFixed(0)}%`),
  abs: errorText, rel: errorText, ms: (value) => value.toFixed(3),
};

function cell(night, name, row) {
  const column = night.columns[name];
  return column.values[column.codes[row]];
}

function numberText(name, value) {
  return value === null ? "" : String(NUMBER_TEXTS[name](value));
}

function shownText(name, value) {
  if (name === "tally") return settings.tallies[value].outcome;
  if (!["change", "cann", "expect"].includes(name)) return value;
  return value.split(" ").map((word) => settings.labels[word] ?? word.replaceAll("_", " ")).join(_(", "));
}

// The choices of a filter that select this value.
function choicesFor(name, value) {
  if (name === "tally") return settings.tallies[value].tone === "bad" ? ["bad", value] : [value];
  return name === "change" ? value.split(" ") : [value];
}

function kept(night, key, make) {
  if (!night.kept.has(key)) night.kept.set(key, make());
  return night.kept.get(key);
}

function byUrgency(night) {
  return kept(night, "urgency", () => {
    const { values, codes } = night.columns.tally, ranks = values.map((tally) => URGENCY.indexOf(tally));
    const urgency = codes.map((code, row) => 2 * ranks[code] + !cell(night, "change", row).includes("new_failure"));
    return [...night.cases.keys()].sort((one, other) => urgency[one] - urgency[other]);
  });
}

function plain(text) {
  return text.normalize("NFKC").toLowerCase();
}

// Each column as its different texts, and for each row which of them it has.
function searchable(night) {
  return kept(night, "texts", () => [
    { texts: night.cases.map(plain), codes: [...night.cases.keys()] },
    ...["tally", "dtype", "reason", "change", "cann", "message"].map((name) => {
      const { values, codes } = night.columns[name];
      return { texts: values.map((value) => plain(`${shownText(name, value)}\n${name === "change" || name === "cann" ? value : ""}`)), codes };
    }),
    ...Object.entries(night.numbers).map(([name, values]) => {
      const known = new Map(), codes = values.map((value) => known.get(value) ?? known.set(value, known.size).size - 1);
      return { texts: [...known.keys()].map((value) => plain(numberText(name, value))), codes };
    }),
  ]);
}

// A row must have every word, or every phrase in quotes. float16 does not find bfloat16, nor int8 uint8.
function withWords(night, rows, text) {
  for (const [, phrase, bare] of plain(text).matchAll(/["“]([^"“”]+)["”]|([^\s"“”]+)/g)) {
    const word = phrase ?? bare, dtype = /^(float|int)\d+$/.test(word) && new RegExp(`(?<![a-z])${word}`);
    const has = (each) => (dtype ? dtype.test(each) : each.includes(word));
    const columns = searchable(night).map(({ texts, codes }) => ({ found: texts.map(has), codes })).filter(({ found }) => found.includes(true));
    rows = rows.filter((row) => columns.some(({ found, codes }) => found[codes[row]]));
  }
  return rows;
}

// A number for each row, or null where the cell is empty.
function sortKeys(night, name) {
  if (Object.hasOwn(night.numbers, name)) return night.numbers[name];
  const ranks = (texts, compare) => {
    const found = texts.map(() => null);
    [...texts.keys()].sort((one, other) => compare(texts[one], texts[other])).forEach((at, rank) => (found[at] = texts[at] ? rank : null));
    return found;
  };
  const ofColumn = (column, compare = collator.compare) => {
    const { values, codes } = night.columns[column], found = ranks(values, compare);
    return codes.map((code) => found[code]);
  };
  return kept(night, `sort ${name}`, () => {
    if (name === "case") return ranks(night.cases, collator.compare);
    if (name !== "outcome") return Object.hasOwn(night.columns, name) ? ofColumn(name) : null;
    const reasons = ofColumn("reason"), step = night.columns.reason.values.length;
    return ofColumn("tally", (one, other) => URGENCY.indexOf(one) - URGENCY.indexOf(other)).map((rank, row) => rank * step + reasons[row]);
  });
}

// Empty cells come last in both directions.
function inOrder(items, keyOf, isFalling, compare = (one, other) => (one > other) - (one < other)) {
  const filled = items.filter((item) => keyOf(item) !== null), sign = isFalling ? -1 : 1;
  filled.sort((one, other) => sign * compare(keyOf(one), keyOf(other)));
  return filled.concat(items.filter((item) => keyOf(item) === null));
}

function matchingRows(night, view) {
  let rows = byUrgency(night);
  for (const name of Object.keys(FILTERS).filter((name) => view.get(name))) {
    const { values, codes } = night.columns[name];
    const wanted = values.map((value) => choicesFor(name, value).includes(view.get(name)));
    rows = rows.filter((row) => wanted[codes[row]]);
  }
  rows = withWords(night, rows, view.get("text") ?? "");
  const sort = view.get("sort") ?? "", keys = sort && sortKeys(night, sort.replace(/^-/, ""));
  return keys ? inOrder(rows, (row) => keys[row], sort.startsWith("-")) : rows;
}

