"""A case as a C++ program with its data, for a kernel's author who has no opgold."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from opgold.golden.expected import generate
from opgold.golden.spec.arithmetic import ALWAYS_SATURATING
from opgold.golden.spec.case import Case
from opgold.golden.spec.signature import ARRAY_ELEMENTS, CType
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.number_types import Float
from opgold.golden.tensor.storage import carried_bytes, descriptor_of
from opgold.runners.cann.aclnn.binding import bind
from opgold.runners.cann.runtime.messages import ScalarValue, TensorValue
from opgold.runners.cann.runtime.programs import can_judge, expected_files, number, string
from opgold.system.errors import InputError
from opgold.system.templates import source_template


def write_program(case: Case, folder: Path, tolerances: Tolerances) -> str:
    """Returns the command that compiles it."""
    if not case.api.name:
        raise InputError(f"{case.op} has no aclnn function, so there is no such call to repeat; give --graph")
    if case.validation.api_limits or (case.validation.broken and not case.validation.statuses):
        raise InputError(f"{case.id} runs on cpu only, so there is no call of {case.api.name} to repeat")
    data = generate(case)
    for name, expected in data.expected.items():
        if not can_judge(expected):
            raise InputError(f"the program could not judge {name}, which is a complex sum or has several right values")
    binding = bind(case, data.inputs)
    files = {
        f"{each.name}.bin": carried_bytes(each.spec, each.content)
        for each in binding.buffers
        if each.content and not each.described_only
    }
    for name, expected in data.expected.items():
        budget = expected.budget(tolerances, case.op, case.tolerance)
        files |= dict(expected_files(name, expected, budget, case.outputs[name]))

    libraries = "-lcust_opapi" if case.api.vendor_only else "-lopapi"
    command = f'g++ -std=c++17 repro.cpp -o repro -L"$ASCEND_HOME_PATH/lib64" {libraries} -lnnopbase -lascendcl'
    filters: dict[str, Callable[..., str]] = {"string": string, "braces": _braces, "expression": _expression}
    source = source_template(Path(__file__).with_name("program.cpp.jinja"), filters).render(
        case=case,
        command=command,
        binding=binding,
        may_differ=case.operator.has_several_answers,
        files=files,
        layouts=[descriptor_of(each.spec)[1] for each in binding.buffers],
        expected=data.expected,
        launch=binding.can_launch and not case.validation.unchecked,
        sets_saturation=case.arithmetic.saturation and case.soc not in ALWAYS_SATURATING,
        nan_scalar=any(isinstance(each.dtype, Float) and np.isnan(each.wide()).all() for each in binding.scalars),
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.tobytes())
    (folder / "repro.cpp").write_text(source, encoding="utf-8")
    return command


def _braces(numbers: Any, kind: CType = CType.INT64) -> str:
    return "{" + ", ".join(_expression(each, kind) for each in numbers) + "}"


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
        return f"std::string({string(value)}).data()"
    return number(value, kind.value)
