"""The data of a case's files while it is shrunk: read once, cut in memory, and at last saved beside the result."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import xxhash

from opgold.golden.data.files.formats import tensors_in
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.data.recorded import Excerpt, FileData, excerpt_of, file_of
from opgold.golden.spec.case import Case
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BOOL
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import TensorSpec

MOST_SPELLED = 64  # elements of a tensor that is written as its values


def with_excerpt(spec: TensorSpec, data: Array) -> TensorSpec:
    return replace(spec, shape=data.shape, fill=fills.Computed(Excerpt(data)), marks=())


def in_memory(case: Case) -> Case:
    """Counts and pads become values, which are lowered. Indices and masks are cut like any other data."""
    arguments = dict(case.arguments)
    for declared in case.operator.inputs_in(case.arguments):
        if file_of(spec := arguments[declared.name]):
            data = generate_tensor(spec, 0, "", "").data
            is_list = declared.read_by_contract and not (declared.fill or declared.listed or spec.dtype == BOOL)
            arguments[declared.name] = (
                replace(spec, fill=fills.Values(data.tobytes())) if is_list else with_excerpt(spec, data)
            )
    return replace(case, arguments=arguments)


def saved_beside(case: Case, document: Path) -> Case:
    """With its given data in .npy files. Each has its hash in its name, so none takes the place of other data."""
    arguments = dict(case.arguments)
    for name, spec in case.inputs.items():
        is_long = isinstance(spec.fill, fills.Values) and spec.elements().size > MOST_SPELLED
        if spec.size and (is_long or excerpt_of(spec) is not None):
            data = generate_tensor(spec, 0, "", "").data
            digest = xxhash.xxh3_64(str(spec).encode())
            digest.update(data.reshape(-1).view(np.uint8).data)
            path = document.with_name(f"{document.stem[:60]}.{name}.{digest.hexdigest()[:12]}.npy")
            np.save(path, data)
            saved = tensors_in(path)[""].typed(spec.dtype, "")
            arguments[name] = replace(spec, fill=fills.Computed(FileData.of(saved)), marks=())
    return replace(case, arguments=arguments)
