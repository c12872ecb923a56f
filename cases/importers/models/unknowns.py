"""The values that an attribute or a constant input of a kernel may have had, by CANN's name for it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice, product
from typing import Any

from opgold.cases.importers.models.kernels import Reading
from opgold.golden.tensor import shapes
from opgold.golden.tensor.shapes import Shape
from opgold.golden.tensor.tensors import ND

MOST_TRIED = 2000
DEFAULT = object()  # that of the kernel
# Of quantised products: the lengths of a group along M, N and K, in 16 bits each.
_GROUP_SIZES = (32, 256, *(m << 32 | n << 16 | k for m, n, k in ((1, 1, 32), (1, 128, 128), (128, 128, 128))))


@dataclass(frozen=True)
class Usual:
    """Values worth trying. Others may fit as well, so shapes never settle it."""

    values: Iterable[Any]


def values_of(name: str, reading: Reading) -> Iterable[Any] | Usual:
    if name in reading.known:
        return [reading.known[name]]
    if name in reading.kernel.transposed_by.values():
        return _flag(reading)
    if name in _AS_DECLARED:
        return [DEFAULT]
    return _BY_NAME[name](reading) if name in _BY_NAME else Usual([DEFAULT])


def _mode(reading: Reading) -> Iterable[Any] | Usual:
    """Only a pad's modes are known here. Another kernel's stays open."""
    return (DEFAULT, "reflect", "edge", "REFLECT") if "paddings" in reading.kernel.inputs else Usual([DEFAULT])


def _flag(reading: Reading) -> Iterable[bool]:
    return False, True


def _axis(reading: Reading) -> Iterable[int]:
    """A new axis is one of the output."""
    return range(max(reading.x.rank, reading.outputs[0].rank, 1))


def _axes(reading: Reading) -> Iterable[tuple[int, ...]]:
    """Of those that differ only in axes of length 1, and so do the same, one."""
    shape, out, constant = reading.x.shape, reading.outputs[0].shape, reading.inputs.get("axes")
    if "axes" not in reading.kernel.inputs:  # no reduction
        return [(axis,) for axis in _axis(reading)]
    counts = [constant.size] if constant and constant.size else range(1, min(len(shape), 8) + 1)
    found: dict[tuple[int, ...], tuple[int, ...]] = {}
    for axes in islice((each for count in counts for each in combinations(range(len(shape)), count)), MOST_TRIED):
        if out in (shapes.reduced(shape, axes, False), shapes.reduced(shape, axes, True)):
            found.setdefault(tuple(axis for axis in axes if shape[axis] != 1), axes)
    return found.values()


def _perm(reading: Reading) -> Iterator[tuple[int, ...]]:
    """Axes of length 1 keep their order, since any other moves the same bytes."""
    shape, out = reading.x.shape, reading.outputs[0].shape

    def completed(start: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        if len(start) == len(out):
            yield start
            return
        free = [axis for axis, length in enumerate(shape) if length == out[len(start)] and axis not in start]
        for axis in free[:1] if out[len(start)] == 1 else free:
            yield from completed((*start, axis))

    if sorted(shape) == sorted(out):
        yield from completed(())


def _paddings(reading: Reading) -> Usual:
    """Shapes give the sum of the two pads of an axis."""
    sums = [abs(after - before) for before, after in zip(reading.x.shape, reading.outputs[0].shape, strict=False)]
    even = [pad for total in sums for pad in (total // 2, total - total // 2)]
    return Usual([even, [pad for total in sums for pad in (0, total)]])


def _repeats(reading: Reading) -> Iterable[list[int]] | Usual:
    count = reading.inputs["repeats"].size
    sizes = reading.x.size, reading.outputs[0].size
    fewer, more = sizes[::-1] if "y_grad" in reading.inputs else sizes
    total = more * count // max(fewer, 1)
    even = [[total // count + (at < total % count) for at in range(count)]] if 0 < count <= 4096 else []
    return even if count == 1 else Usual(even)


def _filter(reading: Reading) -> Shape:
    """The lengths of a convolution's window."""
    weight = reading.inputs.get("filter")
    return weight.shape[2:] if weight else ()


def _is_pointwise(reading: Reading) -> bool:
    """A forward convolution with a window of one element, where a pad would only give rows of bias."""
    return set(_filter(reading)) == {1} and "input_size" not in reading.inputs


def _pooled_axes(reading: Reading) -> int:
    return 3 if "3" in reading.kernel.name.removesuffix("_v3") else 2


def _strides(reading: Reading) -> Iterable[Shape] | Usual:
    if not (window := _filter(reading)):
        return Usual((stride,) * _pooled_axes(reading) for stride in (1, 2, 3))
    if not _is_pointwise(reading):
        return Usual((1, 1, *each) for each in dict.fromkeys([(1,) * len(window), (2,) * len(window), window]))
    # Past the length of an axis, every stride does the same.
    lengths = zip(reading.x.shape[2:], reading.outputs[0].shape[2:], strict=False)
    fitting = [[step for step in range(1, min(old, 2**16) + 1) if (old - 1) // step + 1 == new] for old, new in lengths]
    return ((1, 1, *each) for each in product(*fitting))


def _pads(reading: Reading) -> Iterable[Shape] | Usual:
    if not (window := _filter(reading)):
        return Usual((pad,) * _pooled_axes(reading) for pad in (0, 1))
    none, same = (0, 0) * len(window), tuple(length // 2 for length in window for _ in range(2))
    return [none] if _is_pointwise(reading) else Usual([none, same, (1, 1) * len(window)])


def _ksize(reading: Reading) -> Usual:
    axes = _pooled_axes(reading)
    return Usual([(2,) * axes, (3,) * axes])


def _groups(reading: Reading) -> Iterable[int]:
    per_group = reading.inputs["filter"].shape[1:2]
    channels = (*reading.x.shape[1:2], *reading.outputs[0].shape[1:2])
    return {count // each for count in channels for each in per_group if each}


def _data_format(reading: Reading) -> Iterable[str] | Usual:
    return Usual(["NCHW", "NCDHW"]) if reading.x.format in (None, ND) else [str(reading.x.format)]


def _size_splits(reading: Reading) -> Iterable[list[int]]:
    return [
        [each.shape[axis] for each in reading.outputs] for axis in range(min(each.rank for each in reading.outputs))
    ]


def _output_shape(reading: Reading) -> Iterable[Shape]:
    return [reading.outputs[0].shape]


def _multiples(reading: Reading) -> Iterable[list[int]]:
    return [[new // max(old, 1) for old, new in zip(reading.x.shape, reading.outputs[0].shape, strict=False)]]


def _block_shape(reading: Reading) -> Usual:
    """Right where less than a block is cropped."""
    lengths = zip(reading.x.shape[1:], reading.outputs[0].shape[1:], strict=False)
    return Usual([[-(-new // max(old, 1)) for old, new in lengths][: reading.inputs["block_shape"].size]])


def _crops(reading: Reading) -> Usual:
    [blocks] = _block_shape(reading).values
    lengths = zip(reading.x.shape[1:], blocks, reading.outputs[0].shape[1:], strict=False)
    return Usual([[crop for old, block, new in lengths for crop in (0, old * block - new)]])


def _k(reading: Reading) -> Iterable[int] | Usual:
    """A count of elements, or beside `diagonal` the first and the last diagonal of a band."""
    if not (band := reading.inputs.get("diagonal")):
        return dict.fromkeys(reading.outputs[0].shape)
    count = band.shape[-2] if band.rank == reading.x.rank > 1 else 1
    return Usual([0, [-(count // 2), (count - 1) // 2]])


# They change no result, or follow from the outputs' dtypes, or have one value that any aclnn function passes.
_AS_DECLARED = frozenset(
    "N base batch_dims compute_type dtype dynamic_shape half_to_float include_self indices_dtype "  # noqa: SIM905
    "negative_index_support noop_with_empty_axes offset offset_x opImplMode pad_mode padding paddings_contiguous "
    "scale shift transpose use_locking y2_dtype".split()
)
_BY_NAME: dict[str, Callable[[Reading], Iterable[Any] | Usual]] = {
    **dict.fromkeys(("axis", "dim", "dimension", "concat_dim", "split_dim"), _axis),
    **dict.fromkeys(("begin_norm_axis", "begin_params_axis"), _axis),
    **dict.fromkeys(("keep_dims", "descending", "stable", "largest", "sorted", "exclusive", "reverse"), _flag),
    **dict.fromkeys(("count_include_pad", "scale_grad_by_freq"), _flag),
    **dict.fromkeys(("transpose_x1", "transpose_x2"), _flag),
    "antiquant_group_size": lambda reading: Usual([DEFAULT, 32, 64, 128]),
    "group_size": lambda reading: Usual([DEFAULT, 0, *_GROUP_SIZES]),
    "fused_op_type": lambda reading: Usual([DEFAULT, "gelu_erf"]),
    **dict.fromkeys(("input_size", "orig_input_shape"), _output_shape),
    **dict.fromkeys(("alpha", "value"), lambda reading: Usual([2])),
    "activate_silu": lambda reading: Usual([False]),
    "approximate": lambda reading: ("none", "tanh"),
    "axes": _axes,
    "data_format": _data_format,
    "dilations": lambda reading: [DEFAULT] if _is_pointwise(reading) else Usual([DEFAULT]),
    "dst_type": lambda reading: [reading.outputs[0].dtype.name],
    "groups": _groups,
    "k": _k,
    "ksize": _ksize,
    "mode": _mode,
    "normalized_shape": lambda reading: [reading.x.shape[axis:] for axis in range(reading.x.rank)],
    "num_groups": lambda reading: reading.outputs[-1].shape[-1:],
    "num_split": lambda reading: [len(reading.outputs)],
    "num_weights": lambda reading: reading.outputs[0].shape[:1],
    "output_size": lambda reading: [reading.outputs[0].shape[-_pooled_axes(reading) :]],
    "paddings": _paddings,
    "pads": _pads,
    "perm": _perm,
    "reduction": lambda reading: ("none", "add", "mul", "mean", "sum"),
    "repeats": _repeats,
    "size_splits": _size_splits,
    "block_shape": _block_shape,
    "crops": _crops,
    "depth": lambda reading: dict.fromkeys(reading.outputs[0].shape),
    "dims": lambda reading: _output_shape(reading) if "dims" in reading.kernel.inputs else Usual([DEFAULT]),
    "input_sizes": _output_shape,
    "multiples": _multiples,
    "num_chunks": lambda reading: reading.outputs[0].shape[:1],
    "shape": _output_shape,
    "shifts": lambda reading: Usual([(1,)]),
    "size": lambda reading: Usual(reading.x.shape[-1:] if "input_sizes" in reading.inputs else [DEFAULT]),
    "step": lambda reading: Usual([1, 2, *reading.x.shape[-1:]]),
    **dict.fromkeys(("begin", "end"), lambda reading: Usual([0])),
    "strides": _strides,
}
