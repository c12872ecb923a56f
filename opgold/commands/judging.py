"""`check` and `compare`: judge files made elsewhere."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from opgold.golden.errors import InputError, describe
from opgold.golden.expected import Expected
from opgold.golden.judge import judge
from opgold.golden.number_types import Array, DType
from opgold.golden.store.manifest import read_manifest
from opgold.golden.store.reading import load
from opgold.golden.tensor import MAX_RANK, Tensor, TensorSpec, from_device_bytes
from opgold.golden.tolerances import Budget, Tolerances


def check(folder: Path, actuals: Sequence[Path], tolerances: Tolerances) -> int:
    manifest = read_manifest(folder)
    if manifest.expect == "reject":
        raise InputError(f"{manifest.case} is a negative case: the call must be refused, so there is no golden")
    expected = load(folder, manifest).expected
    if len(actuals) != len(expected):
        raise InputError(f"{manifest.case} needs one file per output ({', '.join(expected)}), but got {len(actuals)}")
    passed = [
        _judge_file(f"{manifest.case} {name}", path, wanted, wanted.budget(tolerances, manifest.op, manifest.tolerance))
        for path, (name, wanted) in zip(actuals, expected.items(), strict=True)
    ]
    return 0 if all(passed) else 1


def compare(actual: Path, golden: Path, dtype: DType, shape: tuple[int, ...] | None, budget: Budget | None) -> int:
    raw = _read(golden)
    spec = TensorSpec(dtype, (raw.size * 8 // dtype.bits,) if shape is None else shape)
    if raw.size != spec.nbytes:
        wanted = f"a whole number of {dtype} elements" if shape is None else f"the {spec.nbytes} of {spec}"
        raise InputError(f"{golden} has {raw.size} bytes, which is not {wanted}")
    expected = Expected(Tensor(dtype, from_device_bytes(dtype, spec.shape, raw)))
    return 0 if _judge_file(str(actual), actual, expected, budget) else 1


def parse_shape(text: str) -> tuple[int, ...]:
    lengths = re.split(r" *[,x] *", text.strip("[]() ,"))
    if len(lengths) > MAX_RANK or not all(re.fullmatch("[0-9]{1,18}", length) for length in lengths):
        raise InputError(f"--shape takes lengths such as 2,3,4, not {describe(text)}")
    return tuple(map(int, lengths))


def _read(path: Path) -> Array:
    return np.frombuffer(path.read_bytes(), np.uint8)


def _judge_file(label: str, path: Path, expected: Expected, budget: Budget | None) -> bool:
    spec, raw = expected.golden.spec, _read(path)
    if raw.size != spec.nbytes:
        print(f"FAIL {label}: {path} has {raw.size} bytes, but {spec} takes {spec.nbytes}")
        return False
    verdict = judge(Tensor(spec.dtype, from_device_bytes(spec.dtype, spec.shape, raw)), expected, budget)
    print(f"{'PASS' if verdict.passed else 'FAIL'} {label}: {verdict}")
    return verdict.passed
