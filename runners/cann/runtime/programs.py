"""What the C++ programs of `repro` share. judging.cpp.jinja reads the files."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from opgold.golden.compare.judge import allowed_errors
from opgold.golden.expected import Expected
from opgold.golden.spec.tolerances import Budget
from opgold.golden.tensor.number_types import Complex, Float
from opgold.golden.tensor.storage import carried_bytes, in_storage
from opgold.golden.tensor.tensors import Tensor, TensorSpec


def can_judge(expected: Expected) -> bool:
    sums, dtype = expected.unrounded, expected.golden.dtype
    if expected.undefined is not None or expected.alternative or expected.standard or expected.random:
        return False
    if not sums:
        return True
    has_one_value = sums.alternative is None and sums.overflow is None and not sums.scale.any()
    return isinstance(dtype, Float) or (has_one_value and not isinstance(dtype, Complex))


def expected_files(name: str, expected: Expected, budget: Budget | None, spec: TensorSpec) -> Iterator[tuple[str, Any]]:
    """Those of a blocked or packed output are in the order of its storage."""
    dtype = expected.golden.dtype
    yield f"{name}.golden.bin", carried_bytes(spec, expected.golden)
    if spec.is_blocked and not spec.padding:
        ones = np.frombuffer(bytes([2 ** min(dtype.bits, 8) - 1]) * dtype.storage.itemsize, dtype.storage)
        yield f"{name}.mask.bin", carried_bytes(spec, Tensor(dtype, np.broadcast_to(ones, spec.shape)))
    if isinstance(dtype, Float) and dtype.bits <= 16:  # so that the program needs no code for any of these types
        yield (
            f"{name}.codes.bin",
            dtype.widen(np.arange(2**dtype.bits, dtype=f"u{dtype.storage.itemsize}").view(dtype.storage)),
        )
    if budget and expected.unrounded:
        yield f"{name}.reference.bin", in_storage(spec, expected.unrounded.value)
        yield f"{name}.allowed.bin", in_storage(spec, allowed_errors(expected, budget).reshape(expected.golden.shape))


def string(text: str) -> str:
    """A C string literal. Whatever is not plainly harmless is an octal escape."""
    return (
        '"'
        + "".join(
            chr(byte) if chr(byte).isascii() and (chr(byte).isalnum() or chr(byte) in " _-./") else f"\\{byte:03o}"
            for byte in text.encode()
        )
        + '"'
    )


def number(value: Any, c_type: str) -> str:
    if c_type in ("float", "double"):
        return f"({c_type})std::strtod({string(float(value).hex())}, nullptr)"
    if c_type == "bool":
        return "true" if value else "false"
    return "INT64_MIN" if value == -(2**63) else f"{value}u" if c_type == "uint64_t" else str(value)
