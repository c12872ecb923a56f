// One case in full.
async function detailsOf(night, row) {
  const at = Math.floor(row / night.block);
  if (!night.blocks.has(at)) {
    const packed = Uint8Array.from(atob(night.details[at]), (letter) => letter.charCodeAt(0));
    night.blocks.set(at, new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).json());
  }
  return (await night.blocks.get(at))[row % night.block];
}

// A page from a plain HTTP server has no clipboard API, and a browser may refuse it.
async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    return true;
  } catch {
    getSelection().selectAllChildren(code);
    return document.execCommand("copy");
  }
}

function withCopyButton(box) {
  const button = element("button", { type: "button", className: "copy", ariaLabel: _("Copy the command") }, _("Copy"));
  const answer = element("span", { className: "quiet small", role: "status" });
  button.addEventListener("click", async () => {
    answer.textContent = (await copy(box.querySelector("code"))) ? _("Copied") : _("Press Ctrl+C to copy");
  });
  button.addEventListener("blur", () => (answer.textContent = ""));
  box.append(element("div", {}, button, answer));
  return box;
}

function picture({ rows, columns, cells }, shape) {
  const width = Math.min(Math.floor(480 / columns), 24), height = Math.min(Math.floor(120 / rows), 24);
  const canvas = element("canvas", { width: columns * width, height: rows * height, role: "img", ariaLabel: _("Where the bad elements lie") });
  const pen = canvas.getContext("2d"), bits = atob(cells);
  for (let at = 0; at < rows * columns; at++) {
    pen.fillStyle = bits.charCodeAt(at >> 3) & (128 >> (at & 7)) ? "#e5323e" : "#8c959f55";
    pen.fillRect((at % columns) * width, Math.floor(at / columns) * height, width - 1, height - 1);
  }
  const across = shape.at(-1) ?? 1, down = shape.slice(0, -1).reduce((product, length) => product * length, 1);
  const caption = [
    rows * columns < across * down ? _("Red cells hold bad elements.") : _("Red elements are bad."),
    _("Across: the last axis ({n}).", { n: across }),
    shape.length > 1 ? _("Down: the others ({n}).", { n: down }) : "",
  ];
  return element("figure", {}, canvas, element("figcaption", { className: "quiet small" }, caption.join(" ")));
}

function worstValues(worst) {
  const line = (tag, [first, ...rest]) => element("tr", {}, element("th", {}, first), ...rest.map((text) => element(tag, {}, text)));
  const heading = line("th", [_("Worst at"), _("Actual"), _("Expected"), _("Error"), _("Allowed")]);
  const table = element("table", { className: "worst" }, heading, ...worst.map((texts) => line("td", texts)));
  return element("div", { className: "wide", role: "region", tabIndex: 0, ariaLabel: _("The worst elements") }, table);
}

function outputFigures({ counts: [bad, elements, unjudged], errors, verdicts: [rule, verdict, cann], undetected }) {
  const names = [_("Absolute error"), _("Relative error"), _("Max ULP"), "MERE", "MARE", "RMSE"];
  const figures = [
    [_("Bad elements"), `${count(bad)} / ${count(elements)}`],
    [_("Unjudged"), unjudged && count(unjudged)],
    ...(errors[0] === "inf" ? [] : names.map((name, at) => [name, errors[at]])),
    [_("Undetected error"), undetected],
    [rule, settings.labels[verdict]],
    [_("CANN rule"), settings.labels[cann]],
  ];
  const items = figures.filter(([, text]) => text).map(([name, text]) => element("span", {}, element("span", { className: "quiet" }, name), " ", text));
  if (errors[0] === "inf") items.push(element("span", { className: "quiet" }, _("The errors have no size, as a NaN or an infinity has no pair.")));
  return element("div", { className: "figures" }, ...items);
}

// A trend that has left the place where it was written cannot reach the folders of its runs.
function dataFolder(night, [name, url]) {
  const hasMoved = location.protocol === "file:" && unescape(location.pathname) !== unescape(new URL(settings.written).pathname);
  const text = night.folder ? `${night.folder}/${name}` : name;
  return night.folder && hasMoved ? element("code", {}, text) : element("a", { href: `./${night.url}/${url}/` }, text);
}

async function fill(box, night, row) {
  const { rerun, inputs = [], attributes = [], facts = {}, files, lost, outputs = [] } = await detailsOf(night, row);
  const entry = (name, ...content) => (content.some(Boolean) ? [element("dt", {}, name), element("dd", {}, ...content)] : []);
  const codes = (texts) => texts.map((text) => element("code", { className: "argument" }, text));
  const command = rerun && withCopyButton(element("div", { className: "copyable" }, element("code", { className: "command" }, rerun)));
  box.replaceChildren(element("dl", { className: "terms" },
    ...entry(_("Inputs"), ...codes(inputs), (lost || files) && !inputs.length && !attributes.length && _("This run did not record them.")),
    ...entry(_("Attributes"), ...codes(attributes)),
    ...outputs.flatMap((output) => entry(_("Output"), ...codes([output.name]), outputFigures(output),
      output.worst.length + Boolean(output.picture) && element("div", { className: "output" },
        output.picture && picture(output.picture, output.shape), output.worst.length && worstValues(output.worst)))),
    ...entry(_("Rerun"), command),
    ...entry(_("Data"), files && dataFolder(night, files), lost && _("It was not kept; see --keep-mib.")),
    ...Object.entries(facts).flatMap(([name, text]) => entry(name, text)),
  ));
}

document.querySelectorAll(".copyable").forEach(withCopyButton);
for (const example of document.querySelectorAll("details[data-row]")) {
  const show = () => example.open && fill(example.querySelector(".evidence"), nightNumbered(), Number(example.dataset.row));
  example.addEventListener("toggle", show);
  show();
}

