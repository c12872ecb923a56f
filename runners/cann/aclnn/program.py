"""A case as a C++ program with its data, for a kernel's author who has no opgold."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from opgold.golden.compare.judge import allowed_errors
from opgold.golden.expected import Expected, generate
from opgold.golden.spec.arithmetic import ALWAYS_SATURATING
from opgold.golden.spec.case import Case
from opgold.golden.spec.signature import ARRAY_ELEMENTS, CType
from opgold.golden.spec.tolerances import Budget, Tolerances
from opgold.golden.tensor.number_types import Complex, Float
from opgold.runners.cann.aclnn.binding import bind
from opgold.runners.cann.runtime.messages import ScalarValue, TensorValue
from opgold.system.errors import InputError
from opgold.system.templates import source_template


def write_program(case: Case, folder: Path, tolerances: Tolerances) -> str:
    """Returns the command that compiles it."""
    if not case.api.name:
        raise InputError(f"{case.op} has no aclnn function, so there is no call to repeat")
    if case.validation.api_limits or (case.validation.broken and not case.validation.statuses):
        raise InputError(f"{case.id} runs on cpu only, so there is no call of {case.api.name} to repeat")
    data = generate(case)
    for name, expected in data.expected.items():
        is_open = expected.undefined is not None or expected.alternative
        if is_open or (expected.unrounded and not _has_plain_bounds(expected)):
            raise InputError(f"the program could not judge {name}, which is a complex sum or has several right values")
    binding = bind(case, data.inputs)
    files = {
        f"{each.name}.bin": each.content.device_bytes()
        for each in binding.buffers
        if each.content and not each.described_only
    }
    for name, expected in data.expected.items():
        files |= dict(_expected_files(name, expected, expected.budget(tolerances, case.op, case.tolerance)))

    libraries = "-lcust_opapi" if case.api.vendor_only else "-lopapi"
    command = f'g++ -std=c++17 repro.cpp -o repro -L"$ASCEND_HOME_PATH/lib64" {libraries} -lnnopbase -lascendcl'
    filters: dict[str, Callable[..., str]] = {"string": _string, "braces": _braces, "expression": _expression}
    source = source_template(Path(__file__).with_name("program.cpp.jinja"), filters).render(
        case=case,
        command=command,
        binding=binding,
        files=files,
        expected=data.expected,
        launch=not (binding.is_oversized or case.validation.unchecked),
        sets_saturation=case.arithmetic.saturation and case.soc not in ALWAYS_SATURATING,
        nan_scalar=any(isinstance(each.dtype, Float) and np.isnan(each.wide()).all() for each in binding.scalars),
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.tobytes())
    (folder / "repro.cpp").write_text(source, encoding="utf-8")
    return command


def _has_plain_bounds(expected: Expected) -> bool:
    sums, dtype = expected.unrounded, expected.golden.dtype
    assert sums
    has_one_value = sums.alternative is None and sums.overflow is None and not sums.scale.any()
    return isinstance(dtype, Float) or (has_one_value and not isinstance(dtype, Complex))


def _expected_files(name: str, expected: Expected, budget: Budget | None) -> Iterator[tuple[str, Any]]:
    dtype = expected.golden.dtype
    yield f"{name}.golden.bin", expected.golden.device_bytes()
    if isinstance(dtype, Float) and dtype.bits <= 16:  # so that the program needs no code for any of these types
        yield (
            f"{name}.codes.bin",
            dtype.widen(np.arange(2**dtype.bits, dtype=f"u{dtype.storage.itemsize}").view(dtype.storage)),
        )
    if budget and expected.unrounded:
        yield f"{name}.reference.bin", expected.unrounded.value
        yield f"{name}.allowed.bin", allowed_errors(expected, budget)


def _string(text: str) -> str:
    """A C string literal. Whatever is not plainly harmless is an octal escape."""
    return (
        '"'
        + "".join(
            chr(byte) if chr(byte).isascii() and (chr(byte).isalnum() or chr(byte) in " _-./") else f"\\{byte:03o}"
            for byte in text.encode()
        )
        + '"'
    )


def _braces(numbers: Any, kind: CType = CType.INT64) -> str:
    return "{" + ", ".join(_expression(number, kind) for number in numbers) + "}"


def _expression(value: Any, kind: CType) -> str:
    if value is None:
        return "nullptr"
    if isinstance(value, TensorValue):
        return f"buffers[{value.buffer}].describe({value.dtype}, {value.format})"
    if isinstance(value, ScalarValue):
        return f"scalar({value.dtype}, {_braces(value.bits)})"
    if kind in (CType.TENSOR_LIST, CType.SCALAR_LIST):
        return f"{kind.name.lower()}({_braces(value, CType.TENSOR)})"
    if kind in ARRAY_ELEMENTS:
        return f"{kind.name.lower()}({_braces(value, ARRAY_ELEMENTS[kind])})"
    if kind is CType.STRING:
        return f"std::string({_string(value)}).data()"
    if kind in (CType.FLOAT, CType.DOUBLE):
        return f"({kind.value})std::strtod({_string(float(value).hex())}, nullptr)"
    if kind is CType.BOOL:
        return "true" if value else "false"
    return "INT64_MIN" if value == -(2**63) else f"{value}u" if kind is CType.UINT64 else str(value)
