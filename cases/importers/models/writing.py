"""A model's cases as YAML, with comments that say where each came from."""

import math
import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import xxhash

from opgold.cases.importers.models.calls import Fitted, Observed
from opgold.cases.importers.models.tally import Entry, Tally, counted, printable
from opgold.cases.loader.writing import document_of, entry_of
from opgold.golden.footprint import memory_for
from opgold.golden.spec import lists
from opgold.golden.spec.case import Case
from opgold.golden.spec.scalars import number_of
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BOOL
from opgold.golden.tensor.number_types import Float, Integer
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import InputError

MARK = "# The calls of a model, written by opgold.\n"
_DATA_KEYS = ("values", "range", "among", "normal", "include")
_MUCH_MEMORY = 8 << 30  # bytes
_LONGEST_GROUP = 40  # characters


def documents_of(tally: Tally, group: str) -> dict[str, str]:
    """By operator, the costliest first. `group` starts each name, so that several models can be run together."""
    prefix = re.sub(r"\W+", "_", group)[:_LONGEST_GROUP]
    documents: dict[str, str] = {}
    for entry in sorted(tally.entries.values(), key=lambda entry: entry.spent, reverse=True):
        op = entry.fitted.case.op
        head, _, body = document_of(op, {f"{prefix}.{_name(entry)}": _entry(entry.fitted)}).partition("cases:\n")
        documents[op] = documents.get(op, f"{head}cases:\n") + textwrap.indent(_comment(_origin(entry)), "  ") + body
    return documents


def heading_of(tally: Tally) -> str:
    return MARK + _comment(tally.lines())


def written_line(tally: Tally, out: Path | None) -> str:
    candidates = sum(bool(entry.candidate_of) for entry in tally.entries.values())
    among = f", {candidates:,} of them candidates," if candidates else ""
    line = f"{counted(len(tally.entries), 'case')}{among} written{f' to {out}' if out else ''}"
    needs = [memory_for(entry.fitted.case) for entry in tally.entries.values()]
    if large := sum(need > _MUCH_MEMORY for need in needs):
        line += f"\nOf these, {large:,} may need more than {_MUCH_MEMORY >> 30} GiB of memory, "
        line += f"up to {max(needs) >> 30:,} GiB. `opgold run --max-elements N` skips large cases."
    return line


def _comment(lines: Iterable[str]) -> str:
    return "".join(f"# {printable(line)}".rstrip() + "\n" for line in lines)


def _origin(entry: Entry) -> list[str]:
    if entry.candidate_of:
        lines = [f"A candidate, which the model may never have called. It fits {entry.candidate_of}"]
    else:
        lines = [f"{', '.join(entry.names)}: {entry.spent}"]
    return [*lines, *filter(None, [entry.fitted.note])]


def _name(entry: Entry) -> str:
    """It depends on the call alone, so a later profile of the model keeps the ids of a baseline."""
    main = max(entry.fitted.case.inputs.values(), key=lambda spec: spec.size)
    shape = "x".join(map(str, main.shape[:8]))[:60] or "scalar"
    digest = xxhash.xxh32_hexdigest(repr(entry.fitted.key).encode())
    return f"{'candidate-' * bool(entry.candidate_of)}{main.dtype}-{shape}-{digest}"


def _entry(fitted: Fitted) -> dict[str, Any]:
    """Only what was given. Random indices are left to the operator, and not written out."""
    case, given = fitted.case, fitted.inputs
    entry = entry_of(case, with_its_data=False)
    arguments = {each.key for each in case.operator.inputs} | {each.name for each in case.operator.attributes}
    entry = {key: value for key, value in entry.items() if key in fitted.given or key not in arguments}
    for declared in (each for each in case.operator.inputs if each.key in entry):
        written = entry[declared.key]
        for name, tensor in lists.spread(declared.key, written) if declared.listed else [(declared.key, written)]:
            if name in given and not isinstance(fill := given[name].fill, fills.Values):
                for key in _DATA_KEYS:
                    tensor.pop(key, None)
                own = [fill.low, fill.high] if isinstance(fill, fills.Uniform) else None
                if ends := own or _sound(fitted.ranges.get(name), given[name]) or _in_domain(case, name):
                    tensor["range"] = ends
    return {each.key: entry[each.key] for each in case.operator.inputs if each.key in entry} | entry


def _in_domain(case: Case, name: str) -> list[float] | None:
    """Where the default data would give mostly NaN, zeros or overflows, none of which tests the call."""
    dtype = case.inputs[name].dtype
    if dtype == BOOL or not isinstance(dtype, Float | Integer):
        return None
    if case.op == "pow":
        exponent = case.inputs["exponent"]
        is_whole = isinstance(exponent.fill, fills.Values) and exponent.size == 1 and number_of(exponent) in range(9)
        return None if is_whole else [0, 4]
    if case.op == "cast" and any(
        isinstance(each.dtype, Integer) and each.dtype != BOOL for each in case.outputs.values()
    ):
        return [0, min(int(dtype.bounds[1]), 127)] if isinstance(dtype, Float) else None
    return None


def _sound(seen: Observed | None, spec: TensorSpec) -> list[float] | None:
    """The observed range, unless random data from it would hide faults."""
    dtype = spec.dtype
    if not seen or dtype == BOOL or not isinstance(dtype, Float | Integer):
        return None
    if seen.low == seen.high and (spec.size > 1 or not seen.low):  # a kernel could ignore a gamma of ones
        return None
    # The ends of a mask or an outlier would swamp the other operand, or overflow in a product.
    largest = max(abs(seen.low), abs(seen.high))
    if isinstance(dtype, Float) and not 1 / dtype.bounds[1] <= largest <= math.sqrt(dtype.bounds[1]):
        return None
    ends: list[float] = (
        [float(seen.low), float(seen.high)] if isinstance(dtype, Float) else [int(seen.low), int(seen.high)]
    )
    try:
        fills.uniform(dtype, ends[0], ends[1])
    except InputError:
        return None
    return ends
