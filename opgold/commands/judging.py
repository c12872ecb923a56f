"""`check` and `compare`: judge files made elsewhere."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from opgold.golden.arithmetic import Arithmetic, saturates
from opgold.golden.dtypes import FLOAT32
from opgold.golden.errors import InputError, describe
from opgold.golden.expected import Expected
from opgold.golden.judge import judge
from opgold.golden.number_types import DType
from opgold.golden.ops import operator_named
from opgold.golden.policies.names import CANN, DUAL
from opgold.golden.store.manifest import read_manifest
from opgold.golden.store.reading import load, stored_arguments
from opgold.golden.tensor import MAX_RANK, Tensor, TensorSpec, from_device_bytes
from opgold.golden.tolerances import Budget, Tolerances
from opgold.runners import cpu


def check(folder: Path, actuals: Sequence[Path], policy: str, tolerances: Tolerances, *, saturation: bool) -> int:
    manifest = read_manifest(folder)
    if manifest.expect == "reject":
        raise InputError(f"{manifest.case} is a negative case: the call must be refused, so there is no golden")
    data, stored = load(folder, manifest), manifest.arithmetic
    if len(actuals) != len(data.expected):
        names = ", ".join(data.expected)
        raise InputError(f"{manifest.case} needs one file per output ({names}), but got {len(actuals)}")
    arithmetic = Arithmetic(hf32=stored.hf32, saturation=saturates(manifest.soc, asked=saturation or stored.saturation))
    peers = {}
    if policy in DUAL:
        call = (operator_named(manifest.op), data.inputs, *stored_arguments(manifest), manifest.soc, arithmetic)
        peers = dict(cpu.compute(*call))
    passed = []
    for path, (name, expected) in zip(actuals, data.expected.items(), strict=True):
        budget = expected.budget(tolerances, manifest.op, manifest.tolerance)
        expected = expected.saturated() if budget and arithmetic.saturation else expected
        passed.append(_judge_file(f"{manifest.case} {name}", path, expected, budget, policy, peers.get(name)))
    return 0 if all(passed) else 1


def read_golden(path: Path, dtype: DType, shape: tuple[int, ...] | None, *, hf32: bool) -> Expected:
    if hf32 and dtype != FLOAT32:
        raise InputError(f"--hf32 is for results in float32, not {dtype}")
    return Expected(_read_whole(path, dtype, shape), hf32=hf32)


def compare(actual: Path, expected: Expected, budget: Budget | None, policy: str, peer_file: Path | None) -> int:
    if (policy in DUAL) != (peer_file is not None):
        raise InputError(f"--peer FILE, another implementation's output, goes with the policies {', '.join(DUAL)}")
    peer = _read_whole(peer_file, expected.golden.dtype, expected.golden.shape) if peer_file else None
    return 0 if _judge_file(str(actual), actual, expected, budget, policy, peer) else 1


def parse_shape(text: str) -> tuple[int, ...]:
    lengths = re.split(r" *[,x] *", text.strip("[]() ,"))
    if len(lengths) > MAX_RANK or not all(re.fullmatch("[0-9]{1,18}", length) for length in lengths):
        raise InputError(f"--shape takes lengths such as 2,3,4, not {describe(text)}")
    return tuple(map(int, lengths))


def _read_whole(path: Path, dtype: DType, shape: tuple[int, ...] | None) -> Tensor:
    raw = np.frombuffer(path.read_bytes(), np.uint8)
    spec = TensorSpec(dtype, (raw.size * 8 // dtype.bits,) if shape is None else shape)
    if raw.size != spec.nbytes:
        wanted = f"a whole number of {dtype} elements" if shape is None else f"the {spec.nbytes} of {spec}"
        raise InputError(f"{path} has {raw.size} bytes, which is not {wanted}")
    return Tensor(dtype, from_device_bytes(dtype, spec.shape, raw))


def _judge_file(
    label: str, path: Path, expected: Expected, budget: Budget | None, policy: str, peer: Tensor | None
) -> bool:
    spec, raw = expected.golden.spec, np.frombuffer(path.read_bytes(), np.uint8)
    if raw.size != spec.nbytes:
        print(f"FAIL {label}: {path} has {raw.size} bytes, but {spec} takes {spec.nbytes}")
        return False
    actual = Tensor(spec.dtype, from_device_bytes(spec.dtype, spec.shape, raw))
    verdict = judge(actual, expected, budget, policy, peer)
    print(f"{'PASS' if verdict.passed else 'FAIL'} {label}: {verdict}")
    if budget and verdict.elements:
        beside = "" if policy == CANN else f"; by the {CANN} rule it {'passes' if verdict.passes_cann else 'fails'}"
        print(f"  {verdict.errors}{beside}")
    return verdict.passed
