"""An aclnn row of a TTK table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from opgold.cases.importers import sources
from opgold.cases.importers.columns import attributes_of, chip_name, closeness_of, specs_of, with_constants
from opgold.cases.importers.context import Context
from opgold.cases.importers.declared import api_of
from opgold.cases.importers.precedence import operator_for_row
from opgold.cases.importers.ranges import random_spec
from opgold.cases.importers.slots import Shapes, is_flat, is_sequence, shape_of
from opgold.cases.importers.tables import NAME, Line
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.spec.case import Case
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.tensors import PLAIN_FORMATS, TensorSpec
from opgold.golden.ttk.row import ACLNN, COMPLEX32, UINT1, Constant, Plugin, Row, Slot
from opgold.system.errors import InputError, SkipReason, describe

Signature = list[tuple[str, str]]  # names and C types
_TENSOR, _SCALAR = "aclTensor", "aclScalar"  # what the types of each group start with
_OUTPUT_NAME = re.compile(r"out|output|.*(Ref|Out|Output|OutOptional|OutputOptional)")
_INCOMING_GRADIENTS = ("gradOutput", "gradOut", "grad_output", "attentionOut", "dOut")


def aclnn_case(context: Context, line: Line) -> Case:
    plugin, skip_reason = context.plugin(ACLNN)
    attributes, tensors, scalars = attributes_of(line), Shapes.of(line, "tensor_view_shapes"), _scalars(line)
    if not tensors.sizes:
        raise InputError("tensor_view_shapes: it is empty")
    signature = _signature(context, plugin, len(tensors.sizes), len(scalars.sizes), attributes)
    if signature is None:
        signature = [(f"tensor_{at}", _TENSOR) for at in range(len(tensors.sizes))]
        signature += [(f"scalar_{at}", _SCALAR) for at in range(len(scalars.sizes))]
        if plugin:
            message = f"the order of the parameters of {context.op} is not known; give its header with --headers DIR"
            skip_reason = SkipReason("error", "no_header", message)
    tensor_names, scalar_names = (
        [name for name, kind in signature if kind.startswith(each)] for each in (_TENSOR, _SCALAR)
    )
    for column, given, names in (
        ("tensor_view_shapes", tensors, tensor_names),
        ("scalar_dtypes", scalars, scalar_names),
    ):
        if len(given.sizes) != len(names):
            raise InputError(
                f"{column}: {len(given.sizes)} entries, but {context.op} has {len(names)}: {', '.join(names)}"
            )

    dtypes, scalar_dtypes = tensors.dtypes("tensor_dtypes"), scalars.dtypes("scalar_dtypes")
    if odd := {COMPLEX32, UINT1} & {*dtypes, *scalar_dtypes}:
        raise NotImplementedError(f"opgold cannot pass a tensor of {odd.pop()} to an aclnn function")
    formats, ranges = tensors.formats("tensor_formats"), tensors.fitted("input_data_ranges", is_flat)
    slots, scalar_slots = (
        tensors.slots(tensor_names, dtypes),
        scalars.slots(scalar_names, scalar_dtypes, are_scalars=True),
    )
    specs = specs_of(slots, _views(tensors, dtypes, formats, ranges), formats)
    specs |= specs_of(
        scalar_slots, _random_scalars(context, scalars, scalar_dtypes), [PLAIN_FORMATS[0]] * len(scalars.flat)
    )
    for slot in (*slots, *scalar_slots):
        if slot.name in attributes:
            specs |= with_constants(slot, specs, attributes[slot.name])

    outputs = _outputs(context.op, line, slots)
    for output in outputs:
        source = next(slot for slot in slots if slot.name == (output.reuses or output.name))
        pairs = zip(output.members, source.members, strict=True)
        specs |= {name: replace(specs[held], fill=None, marks=()) for name, held in pairs if name and held}
    told = {"tensor_dtypes": tensors.nested(dtypes), "tensor_formats": tensors.nested(formats)}
    told |= {"scalar_dtypes": scalars.nested(scalar_dtypes)}
    row = Row(
        level=ACLNN,
        op=context.op,
        name=line.text(NAME) or context.name,
        inputs=(*(slot for slot in slots if slot not in outputs), *scalar_slots),
        outputs=outputs,
        parameters=tuple(name for name, _ in signature),
        attributes=attributes,
        keywords={**told, NAME: line.text(NAME) or context.name, "short_soc_version": chip_name(context.selection.soc)},
        ranges=tensors.nested([tuple(each) if is_sequence(each) else (each, each) for each in ranges]),
        cells=line.cells,
        closeness=closeness_of(line, outputs),
        plugin=plugin,
        constants={
            name: Constant(name, attributes[name]) for name in tensor_names + scalar_names if name in attributes
        },
    )
    return context.undeclared(row, specs, skip_reason)


def _signature(
    context: Context, plugin: Plugin | None, tensors: int, scalars: int, attributes: Mapping[str, Any]
) -> Signature | None:
    """The row does not say how its tensors, scalars and attributes interleave."""
    if operator := operator_for_row(context.selection, ACLNN, context.op):
        return [(each.name, each.type.value) for each in api_of(operator, context.op).parameters]
    if found := sources.api_parameters(context.op, context.near(plugin), context.selection.header_folders):
        return found
    # A golden has the parameters of the header. Those that the row does not name are its tensors.
    names = plugin.parameters if plugin else ()
    named = [name for name in names if name in attributes]
    numbers = [name for name in named if scalars and type(attributes[name]) in (int, float, complex)]
    if len(names) - len(named) != tensors or len(numbers) != scalars:
        return None
    return [(name, _TENSOR if name not in named else _SCALAR if name in numbers else "") for name in names]


def _scalars(line: Line) -> Shapes:
    written = line.value("scalar_dtypes", bare_words=True) or ()
    entries = written if is_sequence(written) else [written]
    flat = [member for entry in entries for member in (entry if is_sequence(entry) else [entry])]
    sizes = tuple(len(entry) if is_sequence(entry) else None for entry in entries)
    return Shapes(line, sizes, tuple(None if dtype is None else () for dtype in flat))


def _random_scalars(context: Context, scalars: Shapes, dtypes: Sequence[str | None]) -> list[TensorSpec | None]:
    """Chosen here, and whatever the seed: a scalar is part of what the case asks."""
    specs: list[TensorSpec | None] = []
    for at, (dtype, written) in enumerate(zip(dtypes, scalars.fitted("scalar_data_ranges", is_flat), strict=True)):
        spec = random_spec(dtype, (), written, "scalar_data_ranges") if dtype else None
        specs.append(
            spec
            and replace(spec, fill=Values(generate_tensor(spec, 0, context.name, str(at)).data.tobytes()), marks=())
        )
    return specs


def _views(
    tensors: Shapes, dtypes: Sequence[Any], formats: Sequence[str], ranges: Sequence[Any]
) -> list[TensorSpec | None]:
    strides, storages = (tensors.shapes(column) for column in ("tensor_view_strides", "tensor_storage_shapes"))
    offsets = [(shape_of(each, "tensor_view_offsets") or (0,))[0] for each in tensors.fitted("tensor_view_offsets")]
    specs: list[TensorSpec | None] = []
    for at, shape in enumerate(tensors.flat):
        spec = None if shape is None else random_spec(dtypes[at], shape, ranges[at], "input_data_ranges")
        if spec and (
            strides[at] not in (None, (), row_major_strides(spec.shape))
            or offsets[at]
            or storages[at] not in (None, (), shape)
        ):
            spec = replace(spec, strides=strides[at] or None, offset=offsets[at], storage_shape=storages[at] or None)
            if formats[at] not in PLAIN_FORMATS and spec.layout.storage_size != spec.size:
                raise NotImplementedError(
                    f"opgold cannot lay out a {formats[at]} tensor whose storage is not of its size"
                )
        specs.append(spec)
    return specs


def _outputs(api: str, line: Line, slots: Sequence[Slot]) -> tuple[Slot, ...]:
    names = [slot.name for slot in slots]
    in_place = _indexes(line, "output_inplace_indexes", len(slots)) or [
        at for at, name in enumerate(names) if name.endswith("Ref")
    ]
    listed = _indexes(line, "output_tensor_indexes", len(slots)) or _derived_outputs(api, names)
    in_place += [0] if api.startswith("aclnnInplace") and 0 in listed else []
    outputs = []
    for at in dict.fromkeys([*listed, *in_place]):
        slot = slots[at]
        renamed: Mapping[str, Any] = {
            "name": f"{slot.name}_out",
            "members": tuple(member and f"{member}_out" for member in slot.members),
            "reuses": slot.name,
            "is_listed": at in listed,
        }
        outputs.append(slot.model_copy(update=renamed) if at in in_place else slot)
    return tuple(outputs)


def _indexes(line: Line, column: str, count: int) -> list[int]:
    written = line.value(column)
    indexes = [each for each in (written if is_sequence(written) else [written]) if each is not None]
    if wrong := [each for each in indexes if type(each) is not int or not -count <= each < count]:
        raise InputError(f"{column}: {describe(wrong[0])} is not a valid index among {count} tensors")
    return [each % count for each in indexes]


def _derived_outputs(api: str, names: Sequence[str]) -> list[int]:
    last = len(names) - 1
    found = [at for at, name in enumerate(names) if _OUTPUT_NAME.fullmatch(name)]
    if "Backward" in api or "Grad" in api:
        found = [
            at
            for at in found
            if names[at] not in _INCOMING_GRADIENTS and (names[at] not in ("out", "output") or at == last)
        ]
    return found or [0 if api.startswith("aclnnInplace") else last]
