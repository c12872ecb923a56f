"""A kernel's launch as a profile has it, and the declared kernels that it may be."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from opgold.golden.catalogue.lookup import Catalogue, plain_name
from opgold.golden.spec.by_name import takes
from opgold.golden.spec.operator import Kernel, Operator
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.tensors import TensorSpec

Specs = tuple[TensorSpec | None, ...]

# Other generations of a declared kernel, which take the same inputs in the same order.
_RELATIVES = {
    "addv2": ["add"],
    "batchmatmul": ["batchmatmulv3"],
    "batchmatmulv2": ["batchmatmulv3"],
    "concat": ["concatd"],
    "concatv2": ["concatd"],
    "conv2d": ["conv2dv2"],
    "conv3d": ["conv3dv2"],
    "div": ["realdiv"],
    "gatherv3": ["gatherv2"],
    "layernorm": ["layernormv3"],
    "matmul": ["matmulv3"],
    "matmulv2": ["matmulv3"],
    "pad": ["padv2"],
    "padv3": ["padv3", "padv2"],  # by its mode
    "topk": ["topkv2"],
}


@dataclass(frozen=True)
class Launch:
    type: str
    inputs: Specs  # None for an absent one
    outputs: Specs
    hf32: bool | None = None

    def __str__(self) -> str:
        inputs, outputs = (", ".join(map(str, filter(None, side))) for side in (self.inputs, self.outputs))
        return f"{self.type}({inputs}) -> {outputs}"


@dataclass(frozen=True)
class Reading:
    """A launch, by the names of one declared kernel."""

    operator: Operator
    kernel: Kernel
    inputs: Mapping[str, Any]  # each a TensorSpec, a tuple of them, or None
    outputs: tuple[TensorSpec, ...]
    known: Mapping[str, Any] = field(default_factory=dict)  # attributes, and the numbers in constant inputs
    note: str = ""

    @property
    def x(self) -> TensorSpec:
        """The first input that holds data."""
        found = next(self.inputs[name] for name, ours in self.kernel.inputs.items() if ours)
        spec: TensorSpec = found[0] if isinstance(found, tuple) else found
        return spec


def kernels_of(kind: str, catalogue: Catalogue) -> list[tuple[Operator, Kernel]]:
    """A type that ends in D has as attributes what its namesake has as constant inputs."""
    for name in (plain_name(kind), *([plain_name(kind[:-1])] if kind.endswith("D") else [])):
        own = [each for each in catalogue.with_kernel(name) if not catalogue.source_of(each.name).is_bundled]
        names = [name] if own else _RELATIVES.get(name, [name])
        if found := [each for relative in names for each in _declared(relative, catalogue)]:
            return found
    return []


def _declared(name: str, catalogue: Catalogue) -> list[tuple[Operator, Kernel]]:
    """The first operator with that kernel, or all of them if each serves only some of its calls."""
    operators = catalogue.with_kernel(name)
    found = [(each, kernel) for each in operators for kernel in each.kernels if plain_name(kernel.name) == name]
    return [(each, kernel) for each, kernel in found if each is operators[0] or found[0][1].serves]


def readings_of(launch: Launch, catalogue: Catalogue) -> Iterator[Reading]:
    outputs = tuple(filter(None, launch.outputs))
    for operator, kernel in kernels_of(launch.type, catalogue):
        if (inputs := _named(launch, operator, kernel)) is None or not outputs:
            continue
        if kernel.name == "mat_mul_v3" and not inputs["bias"]:  # which is what aclnnMatmul launches
            [(operator, kernel)] = _declared("batchmatmulv3", catalogue)
        reading = Reading(operator, kernel, inputs, outputs, {"enable_hf32": bool(launch.hf32)})
        if launch.hf32 is None and reading.x.dtype == FLOAT32 and kernel.read and takes(kernel.read, "enable_hf32"):
            reading = replace(reading, note="The profile does not say whether HF32 was on. The case has it off.")
        yield from _with_flat_indices(reading) if kernel.name == "gather_v2" else [reading]


def _named(launch: Launch, operator: Operator, kernel: Kernel) -> dict[str, Any] | None:
    """None if the launch has other inputs than the kernel."""
    specs, declared = list(launch.inputs), {each.key: each for each in operator.inputs}
    if position := {"concat": slice(0, 1), "concatv2": slice(-1, None)}.get(plain_name(launch.type)):
        del specs[position]  # that of the axis
    names = [name for name, ours in kernel.inputs.items() if ours or not _has_no_constants(launch, kernel)]
    if len(names) == 1 and operator.inputs[0].listed:
        return {names[0]: tuple(filter(None, specs))} if any(specs) else None
    inputs: dict[str, Any] = dict.fromkeys(kernel.inputs) | dict(zip(names, specs, strict=False))
    for name in inputs.keys() & {"bias", "offset_w", "scale", "offset"}:  # never scalars, so no shape means absent
        inputs[name] = inputs[name] if inputs[name] and inputs[name].rank else None
    needed = [name for name, ours in kernel.inputs.items() if ours in declared and not declared[ours].optional]
    is_whole = all(inputs[name] for name in needed if name != "bias")
    return inputs if is_whole and not any(specs[len(names) :]) else None


def _has_no_constants(launch: Launch, kernel: Kernel) -> bool:
    return launch.type.endswith("D") and not plain_name(kernel.name).endswith("d")


def _with_flat_indices(reading: Reading) -> Iterator[Reading]:
    """GatherV2 takes indices of any rank, and index_select a list. The bytes are the same."""
    x, indices, out = reading.x, reading.inputs["indices"], reading.outputs[0]
    if indices.rank == 1:
        yield reading
        return
    for axis in range(x.rank):
        if out.shape == (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]):
            yield replace(
                reading,
                inputs={**reading.inputs, "indices": replace(indices, shape=(indices.size,), format=None)},
                outputs=(replace(out, shape=(*x.shape[:axis], indices.size, *x.shape[axis + 1 :]), format=None),),
                known={"axis": axis},
                note=f"The indices had the shape {list(indices.shape)}.",
            )
