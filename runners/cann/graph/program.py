"""A case as a C++ program that runs its graph, for an operator's author who has no opgold."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from opgold.golden.spec.arithmetic import ALWAYS_SATURATING
from opgold.golden.spec.case import Case
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.codes import DTYPE_CODES
from opgold.runners.cann.graph import nodes
from opgold.runners.cann.graph.building import calls_for
from opgold.runners.cann.graph.install import SOURCE
from opgold.runners.cann.graph.messages import Desc, Items, Options, Value
from opgold.runners.cann.graph.outputs import places_of
from opgold.runners.cann.runtime.programs import can_judge, expected_files, number, string
from opgold.runners.memory.launches import left_alone
from opgold.system.errors import InputError
from opgold.system.templates import source_template

_COMMAND = (
    'g++ -std=c++17 -D_GLIBCXX_USE_CXX11_ABI=0 repro.cpp bridge.cc -o repro -I"$ASCEND_HOME_PATH/include" '
    '-I"$ASCEND_HOME_PATH/include/external" -L"$ASCEND_HOME_PATH/lib64" -lgraph -lge_runner -lgraph_base -lge_compiler'
)
_C_TYPES = {
    "Int": "int64_t",
    "Float": "float",
    "Bool": "bool",
    "Type": "int32_t",
    "Bytes": "uint8_t",
    "Size": "size_t",
    "String": "const char *",
    "Tensor": "OpgoldTensor",
}


def write_program(case: Case, folder: Path, tolerances: Tolerances) -> str:
    """Returns the command that compiles it."""
    if skip_reason := nodes.why_no_graph(case):
        raise InputError(f"there is no graph to repeat for {case.id}: {skip_reason.message}")
    if case.arithmetic.saturation and case.soc not in ALWAYS_SATURATING:
        raise InputError("a graph cannot switch to saturation mode; omit --saturation")
    call, data = case.source.graph_call_of(case), case.source.data_of(case)
    writer, outputs = _Writer(), []
    for index, (port, member) in enumerate(places_of(call)):
        if not (member and member.name in data.expected) or member.name in left_alone(case):
            continue
        if member.axes is not None:
            raise InputError(f"the program could not judge {member.name}, which the node gives transposed")
        expected = data.expected[member.name]
        budget = expected.budget(tolerances, case.op, case.tolerance) if can_judge(expected) else None
        spec = case.outputs[member.name]
        if spec.packed_in:
            raise InputError(f"the program could not judge {member.name}, which is packed in {spec.packed_in}")
        writer.files |= {name: array.tobytes() for name, array in expected_files(member.name, expected, budget, spec)}
        shape = expected.golden.shape if port.shape_from_data else member.spec.shape
        outputs.append((index, member.name, shape, expected.golden))
    graphs = []
    for shapes in nodes.USUAL_SHAPES:
        node = nodes.node_of(case, call, data.inputs, shapes, nodes.AS_GIVEN)
        graphs.append((nodes.SHAPES[shapes], [writer.line(*each) for each in calls_for(node)], node.options))

    filters: dict[str, Callable[..., str]] = {"string": string, "braces": _braces, "words": _words}
    source = source_template(Path(__file__).with_name("program.cpp.jinja"), filters).render(
        case=case,
        call=call,
        command=_COMMAND,
        graphs=graphs,
        options=nodes.AS_GIVEN,
        outputs=outputs,
        files=writer.files,
        codes=DTYPE_CODES,
        may_differ=case.operator.has_several_answers or not all(map(can_judge, data.expected.values())),
        nan_scalar=False,
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in writer.files.items():
        (folder / name).write_bytes(content)
    for file in (SOURCE, SOURCE.with_suffix(".h")):
        shutil.copyfile(file, folder / file.name)
    (folder / "repro.cpp").write_text(source, encoding="utf-8")
    return _COMMAND


class _Writer:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def line(self, function: str, name: str, *rest: Any) -> str:
        stem = f"{name}{rest[0]}" if function == "Input" and rest[0] >= 0 else name
        return f"opgoldGe{function}({', '.join(self._expression(each, stem) for each in (name, *rest))})"

    def _expression(self, value: Any, stem: str, c_type: str = "") -> str:
        if value is None or isinstance(value, str):
            return "nullptr" if value is None else string(value)
        if isinstance(value, Desc):
            origin = f"{number(value.origin_shape is not None, 'bool')}, {_braces(value.origin_shape or ())}"
            return f"desc({value.dtype}, {value.format}, {value.origin_format}, {_braces(value.shape)}, {origin})"
        if isinstance(value, Value):
            desc = self._expression(value.desc, stem)
            if isinstance(value.data, int):
                return f"zeros({desc}, {value.data})"
            self.files[f"{stem}.bin"] = value.data
            return f"tensor({desc}, {string(f'{stem}.bin')})"
        if isinstance(value, Items):
            c_type, read = _C_TYPES[value.kind], "*" if value.kind == "Tensor" else ""
            items = (read + self._expression(each, f"{stem}.{at}", c_type) for at, each in enumerate(value.values))
            return f"items<{c_type}>({{{', '.join(items)}}})"
        return number(value, c_type or type(value).__name__)


def _braces(numbers: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, numbers)) + "}"


def _words(options: Options) -> str:
    return ", ".join([*(string(word) for pair in options.items() for word in pair), "nullptr"])
