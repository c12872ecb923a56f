"""The calls that fit a launch: each value of what a profile lacks is tried against the operator's contract."""

import inspect
import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import Any

from opgold.cases.importers.context import WRONG_KIND
from opgold.cases.importers.declared import transposed_view
from opgold.cases.importers.models.calls import Call, Fitted, LeftOutError, Why, fitted
from opgold.cases.importers.models.kernels import Launch, Reading, readings_of
from opgold.cases.importers.models.unknowns import DEFAULT, MOST_TRIED, Usual, values_of
from opgold.cases.loader.selection import Selection
from opgold.golden.spec import by_name
from opgold.golden.spec.calls import read_with
from opgold.golden.spec.operator import Arguments
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import INT64
from opgold.golden.tensor.tensors import ND, TensorSpec
from opgold.system.errors import InputError, NotCoveredError


@dataclass
class Search:
    fits: dict[Hashable, tuple[Fitted, Arguments]] = field(default_factory=dict)  # each with the values that gave it
    open: list[str] = field(default_factory=list)  # names whose values were not all tried
    refusals: list[str] = field(default_factory=list)  # of values that gave no call
    other_outputs: bool = False  # some gave a valid call, but not the launch's outputs

    @property
    def unsettled(self) -> list[str]:
        """The names whose values cannot be told."""
        tried = [values for _, values in self.fits.values()]
        names = dict.fromkeys(name for values in tried for name in values)
        varying = [name for name in names if len({repr(values.get(name)) for values in tried}) > 1]
        return list(dict.fromkeys([*varying, *self.open]))


def search(launch: Launch, selection: Selection) -> Search:
    """Raises `LeftOutError` if no call can fit."""
    found = Search()
    for reading in readings_of(launch, selection.catalogue):
        for values in _trials(reading, found):
            try:
                fit = fitted(_call(reading, values), selection)
            except LeftOutError as error:
                found.refusals.append(error.detail)
            except (InputError, NotCoveredError, *WRONG_KIND) as error:
                found.refusals.append(f"as {reading.operator.name}, {error}")
            else:
                if _gives_outputs(fit, reading):
                    found.fits.setdefault(fit.key, (fit, values))
                else:
                    found.other_outputs = True
    if found.fits or (found.open and (found.other_outputs or not found.refusals)):
        return found
    if found.refusals and not found.other_outputs:
        raise LeftOutError(Why.NOT_COVERED, max(found.refusals, key=found.refusals.count))
    raise LeftOutError(Why.NOT_COVERED, "no call of the operator has these inputs and outputs")


def _trials(reading: Reading, found: Search) -> Iterator[Arguments]:
    domains = {}
    for name in _unknowns(reading):
        values = values_of(name, reading)
        found.open += [name] if isinstance(values, Usual) else []
        domains[name] = list(islice(values.values if isinstance(values, Usual) else values, MOST_TRIED))
    if math.prod(map(len, domains.values())) >= MOST_TRIED:
        found.open += [name for name, values in domains.items() if len(values) > 1]
    return (dict(zip(domains, each, strict=True)) for each in islice(product(*domains.values()), MOST_TRIED))


def _unknowns(reading: Reading) -> list[str]:
    """The kernel's attributes, and those of its inputs whose values make the call."""
    operator, kernel = reading.operator, reading.kernel
    taken = inspect.signature(kernel.read).parameters if kernel.read else [each.name for each in operator.attributes]
    tensors = {*kernel.inputs, *(each.key for each in operator.outputs)}
    attributes = [name for name in taken if name not in tensors and name != "in_place"]
    read = [each.key for each in operator.inputs if each.read_by_contract and not each.fill]
    constants = [name for name, ours in kernel.inputs.items() if ours in read or (not ours and name in taken)]
    # One that the launch lacks is absent, unless the kernel cannot do without: then its type has it as an attribute.
    required = by_name.not_nullable(kernel.read) if kernel.read else ()
    present = [name for name in constants if reading.inputs[name] or name in required]
    return [*kernel.transposed_by.values(), *attributes, *present]


def _call(reading: Reading, values: Arguments) -> Call:
    operator, kernel = reading.operator, reading.kernel
    row = dict(reading.inputs)
    for name, value in values.items():
        if value is not DEFAULT:
            row[name] = _constant(row[name], value) if name in kernel.inputs else value
    row |= {name: transposed_view(name, row[name]) for name, flag in kernel.transposed_by.items() if row.pop(flag)}
    keys = {each.key for each in operator.inputs}
    given = {ours: row[theirs] for theirs, ours in kernel.inputs.items() if ours in keys and row[theirs]}
    is_list = bool(operator.outputs[0].listed)
    outputs = dict(
        zip((each.key for each in operator.outputs), [reading.outputs] if is_list else reading.outputs, strict=False)
    )
    if kernel.read:
        given |= read_with(kernel.read, outputs | row, given.values())
    else:
        given |= {name: value for name, value in row.items() if name not in kernel.inputs}
    for name, spec in () if is_list else outputs.items():  # shapes are inferred, to be held against those seen
        assert isinstance(spec, TensorSpec)
        label = given.get(name, {}).get("format") or spec.format
        given[name] = {"dtype": spec.dtype} | ({"format": label} if label not in (None, ND) else {})
    return Call(operator.name, given, reading.note)


def _constant(seen: TensorSpec | None, value: Any) -> TensorSpec:
    numbers = list(value) if isinstance(value, list | tuple) else [value]
    if seen and seen.size != len(numbers):
        raise NotCoveredError(f"it cannot have a constant input of {seen.size} elements")
    spec = seen or TensorSpec(INT64, (len(numbers),))
    return TensorSpec(spec.dtype, spec.shape, fills.values(spec.dtype, numbers))


def _gives_outputs(fit: Fitted, reading: Reading) -> bool:
    inferred = list(fit.case.outputs.values())
    if fit.case.operator.outputs[0].shape_from_data:  # the first length is the most that it can be
        inferred[0] = replace(inferred[0], shape=reading.outputs[0].shape[:1] + inferred[0].shape[1:])
    return [each.shape for each in inferred] == [each.shape for each in reading.outputs]
