"""The aclnn function that a draft is for, and what each of its parameters is to the operator."""

import codecs
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile
from pathlib import Path

from opgold.cli.scaffold import pages
from opgold.cli.scaffold.pages import Described
from opgold.cli.scaffold.spelling import Names
from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.spec import headers
from opgold.golden.spec.prototypes import TENSOR_TYPES, snake_case
from opgold.golden.spec.signature import CType
from opgold.golden.tensor.number_types import DType
from opgold.system.errors import InputError, unknown_name

_Parameters = list[tuple[str, str]]  # each name with its type
_TWIN = "aclnnInplace"
_OUTPUT_NAME = re.compile(r"(out|output|result|y|gradInput)\d*|out[A-Z].*|.*(Out|Output)(Optional)?")
_BACKWARD = re.compile(r"Backward|Grad")
_OF_THE_FORWARD_CALL = ("output", "result", "y", "gradOutput", "gradOut")
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


@dataclass(frozen=True)
class Argument:
    parameter: str
    kind: CType
    is_read: bool
    is_written: bool
    optional: bool
    dtypes: tuple[DType, ...]  # if its page gives them
    name: str = ""
    result: str = ""  # the name of the output, if it is written

    @property
    def is_tensor(self) -> bool:
        return self.kind in TENSOR_TYPES

    @property
    def is_list(self) -> bool:
        return self.kind is CType.TENSOR_LIST

    @property
    def in_place(self) -> bool:
        return self.is_read and self.is_written


@dataclass(frozen=True)
class Function:
    name: str
    arguments: Sequence[Argument]
    twin: str  # the first parameter of its aclnnInplace form, if that only lacks the output
    unsupported_socs: Sequence[str]

    @property
    def inputs(self) -> list[Argument]:
        """The main one comes first, and is never null."""
        inputs = [each for each in self.arguments if each.is_tensor and each.is_read]
        main = [each for each in inputs if not each.optional][:1]
        return main + [each for each in inputs if each not in main]

    @property
    def outputs(self) -> list[Argument]:
        return [each for each in self.arguments if each.is_written]

    @property
    def attributes(self) -> list[Argument]:
        return [each for each in self.arguments if not each.is_tensor]


def read_function(file: Path, operator: str, asked: str | None) -> Function:
    text = _read(file)
    page = text if file.suffix.lower() == ".md" else ""
    header = pages.as_header(page) if page else text
    declared: dict[str, _Parameters] = {}
    for each in headers.parse(header, file):
        if each.name.endswith(headers.PHASE_1_SUFFIX):
            declared.setdefault(each.name.removesuffix(headers.PHASE_1_SUFFIX), _without_tail(each))
    api = _chosen(file, operator, asked, declared)
    arguments = _named(_arguments(file, api, declared[api], pages.described(page, api), _constants(header, api)))
    twin = _twin(arguments, declared.get(api.replace("aclnn", _TWIN, 1), []))
    function = Function(api, arguments, twin, pages.unsupported_socs(page))
    if not function.inputs or function.inputs[0].optional:
        raise InputError(f"{file}: an operator needs an input tensor that is not optional, and {api} has none")
    if not function.outputs:
        raise InputError(f"{file}: an operator needs an output tensor, and {api} has none")
    if lists := [each.parameter for each in arguments if each.is_list and each.in_place]:
        raise InputError(f"{file}: {lists[0]} is a list that is changed in place, which an operator cannot declare")
    return function


def _read(file: Path) -> str:
    """As editors on Windows save it, too."""
    raw = file.read_bytes()
    try:
        text = raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("gb18030", errors="replace")
    return re.sub(r"\r\n?", "\n", text)


def _without_tail(declaration: headers.Declaration) -> _Parameters:
    """Pages often have a `*` too few in the workspace size or the executor."""
    parameters = list(zip(declaration.names, declaration.types, strict=True))
    for kind in reversed(headers.PHASE_1_TAIL):
        if parameters and parameters[-1][1].rstrip("*") == kind.rstrip("*"):
            parameters.pop()
        else:
            break
    return parameters


def _chosen(file: Path, operator: str, asked: str | None, apis: Collection[str]) -> str:
    if not apis:
        raise InputError(f"{file} declares no aclnn...{headers.PHASE_1_SUFFIX} function")
    if asked:
        if (asked := asked.removesuffix(headers.PHASE_1_SUFFIX)) not in apis:
            raise unknown_name("function", asked, apis)
        return asked
    # `new` suggests my_ for a name that a bundled operator has.
    names = [plain_name(f"aclnn{each}") for each in (operator, operator.removeprefix("my_"))]
    namesakes = [api for name in names for api in apis if plain_name(api) == name]
    plain = [api for api in apis if not (api.startswith(_TWIN) and api.replace(_TWIN, "aclnn", 1) in apis)]
    if not namesakes and len(plain) > 1:
        raise InputError(f"{file} declares {', '.join(apis)}; choose one with --api")
    return (namesakes or plain)[0]


def _constants(header: str, api: str) -> list[str]:
    """The tensors that are declared `const`."""
    listed = re.search(rf"\b{api}{headers.PHASE_1_SUFFIX}\s*\(([^()]*)\)", _COMMENT.sub(" ", header))
    return re.findall(r"\bconst\s+aclTensor\w*[\s*]+(\w+)", listed[1] if listed else "")


def _arguments(
    file: Path, api: str, parameters: _Parameters, table: Mapping[str, Described], constants: Collection[str]
) -> list[Argument]:
    kinds = {each.value: each for each in CType}
    if unknown := [f"{kind} {name}".strip() for name, kind in parameters if kind not in kinds]:
        raise InputError(f"{file}: {api} takes {unknown[0]}, a type that opgold cannot pass")
    names = [name if name.isascii() else "" for name, _ in parameters]
    names = [name if name and name not in names[:at] else f"argument{at}" for at, name in enumerate(names)]
    said = {name: table.get(name.lower(), Described()) for name in names}
    tensors = [name for name, (_, kind) in zip(names, parameters, strict=True) if kinds[kind] in TENSOR_TYPES]
    both, outputs = _written(api, tensors, said, constants)
    arguments = []
    for name, (_, kind) in zip(names, parameters, strict=True):
        optional = kind.endswith("*") and (name.endswith("Optional") or said[name].optional)
        is_written = name in (*both, *outputs)
        arguments.append(Argument(name, kinds[kind], name not in outputs, is_written, optional, said[name].dtypes))
    return arguments


def _written(
    api: str, tensors: Sequence[str], said: Mapping[str, Described], constants: Collection[str]
) -> tuple[list[str], list[str]]:
    """Those changed in place, and the outputs."""
    both = [
        name for name in tensors if re.search("Ref(Optional)?$", name) or (said[name].is_read and said[name].is_written)
    ]
    if api.startswith(_TWIN) and not both:
        both = list(tensors[:1])
    rest = [name for name in tensors if name not in both]
    if outputs := [name for name in rest if said[name].is_written]:
        unlisted = [name for name in tensors[1:] if name in rest and said[name] == Described()]
        return both, outputs + [name for name in unlisted if _OUTPUT_NAME.fullmatch(name)]
    last = _last(tensors[1:], lambda name: name not in both and not (both and said[name].is_read))
    # Generated headers have `const` on outputs too, and some written ones have it nowhere.
    outputs = _last(last, lambda name: name not in constants) if constants and not both else []
    return both, outputs or _named_as_outputs(api, last) or ([] if both else list(tensors[-1:]))


def _named_as_outputs(api: str, tensors: Sequence[str]) -> list[str]:
    if _BACKWARD.search(api):  # it reads the `output` of the forward function, and its gradOutput
        return _last(tensors, lambda name: bool(_OUTPUT_NAME.fullmatch(name)) and name not in _OF_THE_FORWARD_CALL)
    return list(dropwhile(lambda name: not _OUTPUT_NAME.fullmatch(name), tensors))


def _last(names: Sequence[str], holds: Callable[[str], bool]) -> list[str]:
    return list(takewhile(holds, reversed(names)))[::-1]


def _named(arguments: Sequence[Argument]) -> list[Argument]:
    free, named = Names().free, {}
    for each in sorted(arguments, key=lambda each: not each.is_tensor):
        name = free(stem(each.parameter), is_list=each.is_list)
        result = free(f"{name.rstrip('_')}_out") if each.in_place else name if each.is_written else ""
        named[each] = replace(each, name=name, result=result)
    return [named[each] for each in arguments]


def stem(parameter: str) -> str:
    """The name under which a prototype finds the parameter's argument."""
    return re.sub(r"_(ref|optional)$", "", snake_case(parameter))


def _twin(arguments: Sequence[Argument], parameters: _Parameters) -> str:
    kept = [each for each in arguments if each.is_read]
    outputs = [each for each in arguments if each.is_written]
    if not (parameters and kept and len(outputs) == 1) or outputs[0].in_place or kept[0].optional:
        return ""
    (first, kind), *rest = parameters
    is_same = rest == [(each.parameter, each.kind.value) for each in kept[1:]]
    are_tensors = {kind, kept[0].kind.value, outputs[0].kind.value} == {CType.TENSOR.value}
    return (first or "selfRef") if is_same and are_tensors else ""
