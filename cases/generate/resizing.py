"""A tensor in another shape, with as much of its data and its layout as still fits."""

from dataclasses import replace

import numpy as np

from opgold.cases.generate.excerpts import with_excerpt
from opgold.cases.loader.views import check_view
from opgold.golden.data.recorded import excerpt_of
from opgold.golden.tensor import fills
from opgold.golden.tensor.tensors import NO_VIEW, TensorSpec


def resized(spec: TensorSpec, shape: tuple[int, ...], *, from_end: bool = False) -> TensorSpec:
    """Of a file's data it keeps the start of each axis, or with `from_end` the end."""
    if (data := excerpt_of(spec)) is not None and data.size:
        pairs = list(zip(shape, spec.shape, strict=True))
        kept = data[(*(slice(max(old - new, 0), old) if from_end else slice(new) for new, old in pairs), ...)]
        missing = [(0, max(new - old, 0)) for new, old in pairs]
        return with_excerpt(spec, kept if kept.shape == shape else np.pad(kept, missing, "wrap"))
    reshaped, fill = replace(spec, shape=shape), spec.fill
    if isinstance(fill, fills.Values) and len(fill.elements) > spec.dtype.storage.itemsize:
        elements = np.frombuffer(fill.elements, spec.dtype.storage).reshape(spec.shape)
        corner = elements[np.ix_(*(np.arange(new) % old for new, old in zip(shape, spec.shape, strict=True)))]
        fill = fills.Values(corner.tobytes())
    marks = {min(max(at, -reshaped.size), reshaped.size - 1): element for at, element in spec.marks}
    return replace(reshaped, fill=fill, marks=tuple(marks.items()))


def viewed_like(old: TensorSpec, spec: TensorSpec) -> TensorSpec:
    """With the same order of axes, and with a step, a gap or a broadcast wherever the old view has one."""
    if old.shape == spec.shape:
        return replace(spec, **{key: getattr(old, key) for key in NO_VIEW})
    if old.rank != spec.rank:
        return spec
    strides, old_covered, covered = [0] * spec.rank, 1, 1
    for axis in sorted(range(old.rank), key=lambda each: (old.layout.strides[each], -each)):
        if old_stride := old.layout.strides[axis]:
            strides[axis] = covered + (old_stride > old_covered)
            old_covered, covered = old_stride * old.shape[axis], strides[axis] * spec.shape[axis]
    view = replace(spec, strides=tuple(strides), offset=old.offset)
    if isinstance(view.fill, fills.Values):
        check_view("", view, written=False)
    return view
