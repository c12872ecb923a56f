"""Channels last, which the kernels of ascend950 take. All else in the family sees its tensors with channels first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, TypeVar

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Arguments, Kernel, Operator, Rule, Tensor, TensorSpec, by_name, socs

_T = TypeVar("_T")
_FIRST = {4: "NCHW", 5: "NCDHW"}  # by rank
_ORDERS = ("NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC", "DHWCN")
_FILTERS = ("weight", "grad_weight")
_IMAGES = ("x", "y", "grad_output", "grad_input")
_TELLING = ("x", "weight", "soc")  # the arguments that decide whether a call has its channels last
_PER_AXIS = ("strides", "dilations", "output_padding")  # attributes of a kernel, in the order of its data_format
# The formats of the images and of the filter, by the kernels' definitions.
IN_2D = (("NHWC", "HWCN"),)
IN_3D = (("NDHWC", "DHWCN"),)
OF_GRADIENTS = (*IN_3D, ("NDHWC", "NDHWC"), ("NDHWC", "NCDHW"), ("NCDHW", "NDHWC"), ("NCDHW", "DHWCN"))


def _axes(source: str, target: str) -> list[int]:
    return [source.index(axis) for axis in target]


def _moved(items: Sequence[int], source: str, target: str) -> tuple[int, ...]:
    return tuple(items[at] for at in _axes(source, target)) if len(items) == len(source) else tuple(items)


def _as(spec: TensorSpec, source: str, target: str) -> TensorSpec:
    """The two formats change places, so that one which does not belong stays wrong."""
    label = {source: target, target: source}.get(str(spec.format), spec.format)
    return spec.but(shape=_moved(spec.shape, source, target), format=label)


@cache
def _by_tensor(image: str, filter: str) -> dict[str, str]:
    """The format of each that has not its channels first."""
    formats = dict.fromkeys(_IMAGES, image) | dict.fromkeys(_FILTERS, filter)
    return {name: each for name, each in formats.items() if each not in _FIRST.values()}


def _like(function: Callable[..., Any], body: Callable[[dict[str, Any]], _T]) -> Callable[..., _T]:
    name = getattr(function, "__name__", "")
    return by_name.function_of(name, by_name.parameters_of(function), body, rest=True, doc=function.__doc__)


@dataclass(frozen=True)
class _Layouts:
    pairs: tuple[tuple[str, str], ...]

    def of(self, given: Arguments) -> dict[str, str]:
        """Empty unless a kernel takes the call's formats, with channels last in some."""
        x, weight = given["x"], given["weight"]
        if not (x and weight and (x.format, weight.format) in self.pairs and x.dtype in FLOATS):
            return {}
        is_taken = x.rank == weight.rank == len(x.format) and given.get("soc", socs.ASCEND950) == socs.ASCEND950
        return _by_tensor(x.format, weight.format) if is_taken else {}

    def on_specs(self, function: Callable[..., _T], gives: str = "") -> Callable[..., _T]:
        """`gives` names the tensor whose spec it returns."""

        plain, names = by_name.caller(function), by_name.names_read(function)

        def body(given: Arguments) -> Any:
            if not (formats := self.of(given)):
                return plain(given)
            moved = {name: given.get(name) and _as(given[name], it, _FIRST[len(it)]) for name, it in formats.items()}
            found: Any = plain({**given, **moved})
            if not (found and gives in formats):
                return found
            first = _FIRST[len(formats[gives])]
            return _as(found.but(format=found.format or first), first, formats[gives])

        # A rule of attributes alone is the same in any format.
        is_blind = not gives and names is not None and {*_IMAGES, *_FILTERS}.isdisjoint(names)
        return function if is_blind else by_name.reading(by_name.with_names_read(_TELLING, function), body, function)

    def on_data(self, function: Callable[..., Any], outputs: Sequence[str]) -> Callable[..., Any]:
        def body(given: dict[str, Any]) -> Any:
            pair = given["formats"]["x"], given["formats"]["weight"]
            formats = _by_tensor(*pair) if pair in self.pairs else {}
            for name in formats.keys() & given.keys():
                given[name] = _permuted(given[name], formats[name], _FIRST[len(formats[name])])
            found = by_name.call(function, given)
            results = [
                _permuted(each, _FIRST[len(formats[name])], formats[name]) if name in formats else each
                for name, each in zip(outputs, found if len(outputs) > 1 else [found], strict=True)
            ]
            return results if len(outputs) > 1 else results[0]

        # Without the annotations, since to evaluate them would load torch.
        return by_name.function_of(
            function.__name__, by_name.names_taken(function), body, rest=True, doc=function.__doc__
        )

    def build(self, build: Callable[..., Arguments]) -> Callable[..., Arguments]:
        def body(factors: dict[str, Any]) -> Arguments:
            image, filter = factors.pop("format"), factors.pop("weight_format")
            given = dict(build(**factors))
            image = image or _FIRST.get(given["x"].rank, "")
            filter = filter or next((theirs for ours, theirs in self.pairs if ours == image not in _FIRST.values()), "")
            for name, label in _by_tensor(image, filter).items():
                if label and (spec := given.get(name)):
                    is_input = isinstance(spec, TensorSpec)
                    shape = spec.shape if is_input else spec["shape"]
                    changes = {"shape": _moved(shape, _FIRST[len(label)], label), "format": label}
                    given[name] = spec.but(**changes) if is_input else spec | changes
            return given

        images, filters = (Literal[tuple(dict.fromkeys(each))] for each in zip(*self.pairs, strict=True))
        more = [
            by_name.parameter("format", images | None, None),
            by_name.parameter("weight_format", filters | None, None),
        ]
        doc = f"{build.__doc__} Shapes have their channels first, whatever `format` and `weight_format` say."
        return by_name.function_of("build", [*by_name.parameters_of(build), *more], body, doc=doc)

    def write(self, write: Callable[..., Arguments]) -> Callable[..., Arguments]:
        plain = self.on_specs(write)

        def body(given: dict[str, Any]) -> Arguments:
            row, formats = dict(by_name.call(plain, given)), self.of(given)
            if image := formats.get("x"):
                row |= {key: _moved(row[key], row["data_format"], image) for key in _PER_AXIS if key in row}
                row["data_format"] = image
            for key, name in (("input_size", "x"), ("filter_size", "weight")):
                if key in row and name in formats:
                    sizes = _moved(row[key].integers(), _FIRST[5], formats[name])
                    row[key] = declare.constant(row[key].dtype, sizes)
            return row

        return _like(write, body)

    def kernel(self, kernel: Kernel) -> Kernel:
        node = kernel.node and replace(
            kernel.node,
            write=kernel.node.write and self.write(kernel.node.write),
            not_sent={why: self.on_specs(each) for why, each in kernel.node.not_sent.items()},
            own_formats=_FILTERS,
        )
        read, write = kernel.read and _read(kernel.read), kernel.write and self.write(kernel.write)
        return replace(kernel, read=read, write=write, node=node)


def _permuted(value: Any, source: str, target: str) -> Any:
    axes = _axes(source, target)
    if isinstance(value, TensorSpec):
        return _as(value, source, target)
    if isinstance(value, Tensor):
        return replace(value, data=np.ascontiguousarray(value.data.transpose(axes)))
    if isinstance(value, declare.BoundedResult):
        return value.at(np.ascontiguousarray(np.arange(value.value.size).reshape(value.value.shape).transpose(axes)))
    return value if value is None else value.permute(axes).contiguous()


def _read(read: Callable[..., Arguments]) -> Callable[..., Arguments]:
    names = by_name.names_taken(read)

    def body(row: dict[str, Any]) -> Arguments:
        label = row["y"].format
        if label in _ORDERS and label != _FIRST[len(label)]:
            if row["data_format"] != label:
                raise declare.NotCoveredError(f"y is {label}, but data_format is {row['data_format']}")
            row["data_format"] = _FIRST[len(label)]
            row |= {key: _moved(row[key], label, row["data_format"]) for key in _PER_AXIS if key in row}
        for name, spec in row.items():
            if isinstance(spec, TensorSpec) and spec.format in _ORDERS:
                row[name] = _as(spec, spec.format, _FIRST[len(spec.format)])
        return read(**{name: row[name] for name in names})

    parameters = {each.name: each for each in (*by_name.parameters_of(read), by_name.parameter("y", TensorSpec))}
    return by_name.function_of("read", parameters.values(), body, doc=read.__doc__)


def with_channels_last(declaration: declare.Declaration, pairs: tuple[tuple[str, str], ...]) -> Operator:
    """The operator, which then also takes those formats. Only a graph can run such a call on a device."""
    operator, layouts = declaration.operator, _Layouts(pairs)
    on_specs, outputs = layouts.on_specs, [each.name for each in operator.outputs]
    listed = ", or ".join(f"{image} with {filter}" for image, filter in pairs)
    made: dict[int, Rule] = {}  # by the original, since a rule that others need is evaluated once

    def rule(old: Rule) -> Rule:
        if id(old) not in made:
            status = on_specs(old.status) if callable(old.status) else old.status
            needs = [each if isinstance(each, str) else rule(each) for each in old.needs]
            more = f"; on ascend950 the images and the filter may also be {listed}" if old.name == "format" else ""
            made[id(old)] = old.but(holds=on_specs(old.holds), status=status, needs=needs, text=old.text + more)
        return made[id(old)]

    first = Rule(
        "channels_first",
        "each tensor has its channels first",
        by_name.reading(_TELLING, lambda given: not layouts.of(given)),
    )
    assert operator.in_torch
    assert operator.work
    return replace(
        operator,
        inputs=tuple(
            replace(each, derive=each.derive and on_specs(each.derive, each.name)) for each in operator.inputs
        ),
        attributes=tuple(replace(each, derive=each.derive and on_specs(each.derive)) for each in operator.attributes),
        outputs=tuple(replace(each, infer=on_specs(each.infer, each.name)) for each in operator.outputs),
        rules=tuple(map(rule, operator.rules)),
        apis=tuple(replace(api, limits=(*map(rule, api.limits), first)) for api in operator.apis),
        reference=layouts.on_data(operator.reference, outputs),
        in_torch=layouts.on_data(operator.in_torch, outputs),
        build=layouts.build(operator.build),
        quantities=tuple(map(on_specs, operator.quantities)),
        work=on_specs(operator.work),
        well_defined=tuple(map(on_specs, operator.well_defined)),
        kernels=tuple(map(layouts.kernel, operator.kernels)),
        graph_only=tuple(map(layouts.kernel, operator.graph_only)),
        notes=(
            *operator.notes,
            "Channels last needs float16, bfloat16 or float32. The aclnn function rejects that format, so on a device "
            "only a graph runs such a case. The attributes keep their order.",
        ),
    )
