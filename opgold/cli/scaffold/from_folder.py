"""The files that `new --from` writes. The first suite comes from the rows that the declaration covers."""

import csv
import math
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.cases.loader.writing import document_of, entry_of
from opgold.cli.scaffold.kernel_draft import Draft
from opgold.cli.scaffold.kernels import Example, FolderKernel
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.by_name import names_taken
from opgold.golden.spec.case import Case
from opgold.golden.spec.graph import AttrType
from opgold.golden.spec.symbolic_shapes import Pattern, matched
from opgold.golden.tensor.fills import Uniform
from opgold.golden.tensor.number_types import Integer
from opgold.system.errors import InputError
from opgold.system.templates import source_template

_MOST_EXAMPLES, _TYPICAL_SIZE, _LARGEST_EXAMPLE = 6, 2**11, 2**20


def drafted_from(name: str, kernel: FolderKernel) -> tuple[dict[str, bytes], str]:
    """The content of each file by its name, and a line on the rows."""
    draft = Draft(name, kernel)
    files = {f"{name}.py": _rendered("py", draft=draft).encode()}
    if kernel.plugin and draft.plugin:
        files[f"{draft.plugin_module}.py"] = kernel.plugin.members[0].file.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        for file, content in files.items():
            Path(folder, file).write_bytes(content)
        catalogue = Catalogue.of([folder])
        catalogue.operator_named(name)
        tables = _table(kernel.examples, Path(folder, "rows.csv"))
        cases = [case for case in kernel.cases(tables, catalogue) if case.op == name and case.twin]
        suite = Path(folder, f"{name}.yaml")
        examples = _examples(cases)
        for base in (_base(draft, cases), ""):  # that the rows allow a base is only a guess, which loading tries
            suite.write_text(_rendered("yaml", draft=draft, base=base, examples=examples), encoding="utf-8")
            with suppress(InputError):
                if (base or examples) and load_suite([suite], Selection(catalogue, soc=kernel.soc)):
                    break
        else:
            suite.write_text(_rendered("yaml", draft=draft, base="", examples=_plain_case(draft)), encoding="utf-8")
        files[suite.name] = suite.read_bytes()
    return files, _summary(kernel, len(cases))


def _summary(kernel: FolderKernel, covered: int) -> str:
    if not kernel.examples:
        return "it has no kernel rows in plain formats, so the shapes are guesses"
    source = "the rows, which no golden confirms" if not kernel.has_goldens else "the rows"
    source = "the goldens, as the rows have others" if kernel.has_wrong_shapes else source
    return f"the draft covers {covered} of {len(kernel.examples)} kernel rows, with the output shapes of {source}"


def _table(examples: Sequence[Example], file: Path) -> list[Path]:
    rows = [each.cells for each in examples]
    with file.open("w", encoding="utf-8", newline="") as opened:
        writer = csv.DictWriter(opened, list(dict.fromkeys(column for row in rows for column in row)))
        writer.writeheader()
        writer.writerows(rows)
    return [file] if rows else []


def _rendered(kind: str, **known: Any) -> str:
    return source_template(Path(__file__).with_name(f"kernel.{kind}.jinja")).render(**known)


def _size(case: Case) -> int:
    return max(spec.size for spec in (case.inputs | case.outputs).values())


def _distance(case: Case) -> tuple[bool, float]:
    """From a call that is quick to run, and has data that can tell a wrong kernel."""
    is_plain = all(isinstance(spec.fill, Uniform) or spec.size < 64 for spec in case.inputs.values())
    return not is_plain, abs(math.log((_size(case) + 1) / _TYPICAL_SIZE))


def _examples(cases: Sequence[Case]) -> str:
    """A typical row of each mix of dtypes and absent tensors."""
    kinds: dict[object, Case] = {}
    for case in sorted(cases, key=_distance):
        if _size(case) <= _LARGEST_EXAMPLE or not kinds:
            kinds.setdefault(tuple((name, spec.dtype) for name, spec in case.inputs.items()), case)
    chosen = list(kinds.values())[:_MOST_EXAMPLES]
    entries = {case.name: entry_of(case, with_its_data=False) for case in chosen}
    return document_of("", entries).partition("\n")[2] if entries else ""


def _base(draft: Draft, cases: Sequence[Case]) -> str:
    """None where factors cannot make a call like the rows: for shapes that are not tied, and for data that matters."""
    tensors, plugin = draft.tensors, draft.kernel.plugin
    if not (cases and tensors.are_tied) or (plugin and plugin.input):
        return ""
    case = min(cases, key=lambda case: (_lacks_a_soc(case), _distance(case)))
    main, entry = case.main_input, entry_of(case)
    assert main
    if any(isinstance(spec.dtype, Integer) and spec.dtype != main.dtype for spec in case.inputs.values()):
        return ""
    known: dict[str, Any] = {key: entry[key] for key in draft.names.values() if key in entry}
    known |= dict.fromkeys(case.inputs, True)  # the factor of an optional one
    known |= {f"{name}_dtype": spec.dtype.name for name, spec in case.inputs.items()}
    shaped = (
        (Pattern.parse(text), case.inputs[name].shape) for name, text in tensors.patterns.items() if name in case.inputs
    )
    axes = ((name, (value,)) for name, value in case.attributes.items() if type(value) is int)
    runs = {term.name for text in tensors.patterns.values() for term in Pattern.parse(text).terms if term.is_run}
    for name, lengths in (matched(tuple(shaped), tuple(axes)) or {}).items():
        known[name] = list(lengths) if name in runs else lengths[0]
    factors = names_taken(case.operator.build)
    base = {"dtype": main.dtype.name, "shape": list(main.shape)} | {key: known[key] for key in factors if key in known}
    if isinstance(main.fill, Uniform) and main.fill.low > 0:  # as for a root or a logarithm
        base["range"] = [main.fill.low, main.fill.high]
    lines = {"base": base} | ({"socs": entry["socs"]} if "socs" in entry else {})
    return "\n".join(f"{key}: {_on_one_line(value)}" for key, value in lines.items())


def _lacks_a_soc(case: Case) -> bool:
    return not all(case.main_input and case.main_input.dtype in each for each in case.operator.dtypes.values())


def _on_one_line(value: Any) -> str:
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=10**6, allow_unicode=True).strip()


def _plain_case(draft: Draft) -> str:
    """Where no row is a case: the shapes of a row or one for all tensors, and 1 for an attribute that needs it."""
    tensors, entry = draft.tensors, dict[str, Any]()
    example = min(draft.kernel.examples, key=lambda each: each.size, default=None)
    for at, port in enumerate(draft.kernel.inputs):
        if port.kind != "optional":
            shape = example.tensors[at][0].shape if example and example.tensors[at] else (2, 4)
            spec = {"dtype": tensors.usual_dtype(at).name, "shape": list(shape)}
            entry[tensors.names[at]] = [spec] if port.kind == "list" else spec
    guesses = {"Float": 1.0, "Bool": False, "String": "", "Type": "float32", "ListInt": [1]}
    for each in (each for each in draft.attributes if each.required):
        word = each.type.value
        item = guesses.get(word.removeprefix("List"), 1)
        entry[draft.names[each.name]] = [item] if word.startswith("List") else item
    for each in draft.attributes:  # one may name an axis of those shapes
        if example and each.type is AttrType.INT and type(value := example.row.attributes.get(each.name)) is int:
            entry[draft.names[each.name]] = value
    socs = [soc for soc, legal in tensors.main_dtypes.items() if tensors.usual_dtype(tensors.main) in legal]
    entry |= {"socs": socs} if len(socs) < len(tensors.main_dtypes) else {}
    return document_of("", {"guessed": entry}).partition("\n")[2]
