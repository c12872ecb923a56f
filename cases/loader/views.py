"""Refuse strides, offsets and storage shapes that no tensor could have. aclCreateTensor checks none of this."""

import numpy as np

from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.layout import reach
from opgold.golden.tensor.tensors import TensorSpec, check_readable
from opgold.system.errors import InputError


def check_view(name: str, spec: TensorSpec, *, written: bool) -> None:
    if spec.strides is not None and len(spec.strides) != spec.rank:
        raise InputError(f"{name} has rank {spec.rank}, but {len(spec.strides)} strides")
    layout = spec.layout
    if layout.storage_size >= 2**63:
        raise InputError(f"the storage of {name} would have more elements than fit int64")
    if (needed := reach(layout.shape, layout.strides, layout.offset)) > layout.storage_size:
        raise InputError(
            f"{name} reaches over {needed} elements, but its storage_shape holds only {layout.storage_size}"
        )
    if spec.offset * spec.dtype.bits % 8:
        raise InputError(f"{name} has 4-bit elements and an odd offset, which CANN would round down to a whole byte")
    if layout.may_overlap:
        check_readable(spec.size)
        _check_shared_places(name, spec, written=written)


def _check_shared_places(name: str, spec: TensorSpec, *, written: bool) -> None:
    first = spec.layout.first_aliases()
    if written and (first != np.arange(spec.size)).any():
        raise InputError(f"the strides of {name} put several elements in one place, but it is written")
    if isinstance(spec.fill, Values):
        elements = np.frombuffer(spec.fill.elements, f"V{spec.dtype.storage.itemsize}")
        if elements.size > 1 and (elements != elements[first]).any():
            raise InputError(f"the strides of {name} put several elements in one place, but their values differ")
