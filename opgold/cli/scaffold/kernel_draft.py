"""The declaration of the operator in a folder. Each guess is marked, for its author to refine."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from opgold.cases.importers.sources import api_parameters, kernel_source
from opgold.cli.scaffold.kernel_tensors import Tensors
from opgold.cli.scaffold.kernels import KNOWN_DTYPES, FolderKernel
from opgold.cli.scaffold.layout import INDENT, Brackets, Code, Words, after, call, laid_out, quoted
from opgold.cli.scaffold.spelling import Names, literal, modules_in, option, python_name
from opgold.golden.cann_sources.records import Attribute
from opgold.golden.spec.graph import AttrType
from opgold.golden.spec.prototypes import snake_case
from opgold.golden.spec.signature import CType

_ANNOTATIONS = {"Int": "int", "Float": "float", "Bool": "bool", "String": "str", "Type": "declare.DTypeName"}
_IN_LISTS = {"Float": "declare.Real", "Bool": "declare.Flag", "String": "declare.Text", "Type": "declare.DTypeName"}
_ANNOTATIONS |= {f"List{word}": f"tuple[{item}, ...]" for word, item in _IN_LISTS.items()}
_ANNOTATIONS |= {"ListInt": "declare.Ints", "ListListInt": "tuple[declare.Ints, ...]"}
_C_TYPES = {"Int": CType.INT64, "Float": CType.DOUBLE, "Bool": CType.BOOL, "String": CType.STRING}
_C_TYPES |= {"ListInt": CType.INT_ARRAY, "ListFloat": CType.FLOAT_ARRAY, "ListBool": CType.BOOL_ARRAY}


@dataclass(frozen=True)
class Draft:
    """The parts that its template puts together."""

    name: str
    kernel: FolderKernel

    @cached_property
    def _named(self) -> tuple[list[str], dict[str, str]]:
        free, count = Names(python_name(self.name), "plugin").free, len(self.kernel.inputs)
        inputs = {port.name for port in self.kernel.inputs}
        tensors = [
            free(f"{port.name}_out" if at >= count and port.name in inputs else port.name, is_list=port.kind == "list")
            for at, port in enumerate(self.kernel.ports)
        ]
        return tensors, {each.name: free(each.name) for each in self.attributes}

    @property
    def names(self) -> dict[str, str]:
        """Ours for each of the kernel's attributes."""
        return self._named[1]

    @cached_property
    def tensors(self) -> Tensors:
        return Tensors(self.kernel, self._named[0], self.names)

    @cached_property
    def attributes(self) -> list[Attribute]:
        """Those of a type that a case can give; the required ones first."""
        usable = (each for each in self.kernel.signature.attributes if each.type.value in _ANNOTATIONS)
        return sorted(usable, key=lambda each: not each.required)

    @property
    def python_name(self) -> str:
        return python_name(self.name)

    @property
    def imports(self) -> str:
        return modules_in(self.tensors.inputs + self.tensors.outputs + self.tensors.legal + self.reference)

    @property
    def graph(self) -> str:
        kernel, signature, count = self.kernel, self.kernel.signature, len(self.kernel.inputs)
        inputs = dict(zip((port.name for port in kernel.inputs), self.tensors.names, strict=False))
        proto_inputs, outputs = ([port.name for port in ports] for ports in (signature.inputs, signature.outputs))
        renamed = {own: theirs for own, theirs in zip(inputs, proto_inputs, strict=True) if own not in proto_inputs}
        unusual = {each.name: each.type.value for each in self.attributes if self._hides_its_type(each)}
        node = [
            f"outputs={literal(tuple(outputs))}" * (outputs != self.tensors.names[count:]),
            f"type={quoted(signature.type)}",
            after("renamed=", _mapping(renamed)) if renamed else "",
            after("attribute_types=", _mapping(unusual)) if unusual else "",
        ]
        in_rows = {key for each in kernel.examples for key in each.row.attributes if key.isidentifier()}
        unknown = sorted(in_rows - {*self.names, *inputs})
        is_same = all(theirs == ours for theirs, ours in (inputs | self.names).items()) and self.tensors.main == 0
        if is_same and not unknown:
            return option("graph", call("declare.Node", *node) if sum(map(bool, node)) > 1 else quoted(signature.type))
        ignored = Brackets("ignored={", [f"{quoted(key)}: None" for key in unknown], "}") if unknown else ""
        arguments = (quoted(snake_case(signature.type)), _mapping(inputs), _mapping(self.names), ignored)
        return option("graph", call("declare.NameMap", *arguments, call("node=declare.Node", *node)))

    @cached_property
    def aclnn(self) -> str:
        """Only a function that is generated from the definition means what the kernel does."""
        kernel, near, count = self.kernel, [self.kernel.folder], len(self.kernel.inputs)
        api = kernel_source(kernel.signature.type, near).node.api
        parameters = (api and api_parameters(api, near, ())) or []
        tensors = [
            (name, CType.TENSOR_LIST if port.kind == "list" else CType.TENSOR)
            for name, port in zip(self.tensors.names, kernel.ports, strict=True)
        ]
        attributes = kernel.definition.attributes if kernel.definition else ()
        passed = [(self.names.get(each.name), _C_TYPES.get(each.type.value)) for each in attributes]
        ours = [*tensors[:count], *passed, *tensors[count:]]
        if [kind for _, kind in parameters] != [name and kind and kind.value for name, kind in ours]:
            return ""
        if not all(name.isascii() and name.isidentifier() and "Ref" not in name for name, _ in parameters):
            return ""
        names = {
            theirs: str(own)
            for (theirs, _), (own, _) in zip(parameters, ours, strict=True)
            if own not in (theirs, snake_case(theirs))
        }
        listed = ", ".join(f"{kind} {name}".replace("* ", " *") for name, kind in parameters)
        prototype = Words("", f"{api}({listed})")
        return option("aclnn", call("declare.aclnn", prototype, _mapping(names) if names else "", "generated=True"))

    @property
    def plugin(self) -> str:
        """Its golden, in the copy of its file."""
        found = self.kernel.plugin
        member = found.members[0].name if found and (found.spec or found.golden) else ""
        return f"plugin.{member}{'.golden' * bool(found and found.spec)}" if member.isidentifier() else ""

    @property
    def plugin_module(self) -> str:
        return f"_{self.name}_plugin"

    @property
    def reference(self) -> str:
        count = len(self.kernel.inputs)
        tensors = [*self.tensors.names[:count], *([*self.tensors.names[count:], "soc"] if self.plugin else [])]
        return laid_out(call(f"def {self.python_name}", *tensors, *self._parameters()), end=":")

    @property
    def plugin_call(self) -> str:
        count = len(self.kernel.inputs)
        pairs = [(port.name, name) for port, name in zip(self.kernel.ports, self.tensors.names, strict=True)]
        groups = (pairs[:count], pairs[count:], self.names.items())
        mappings = (Brackets("{", [f"{quoted(key)}: {name}" for key, name in group], "}") for group in groups)
        return laid_out(call("return declare.plugin_golden", self.plugin, *mappings, "soc"), INDENT)

    def _parameters(self) -> Iterator[str]:
        for each in self.attributes:
            annotated = f"{self.names[each.name]}: {_ANNOTATIONS[each.type.value]}"
            default = KNOWN_DTYPES.get(each.default) if each.type is AttrType.TYPE else each.default
            default = None if each.type is AttrType.LIST_TYPE and default else default
            yield annotated if each.required else f"{annotated}{' | None' * (default is None)} = {literal(default)}"

    def _hides_its_type(self, attribute: Attribute) -> bool:
        """An empty list does not show what it holds, and another name hides the annotation."""
        is_odd = attribute.type in (AttrType.LIST_TYPE, AttrType.LIST_LIST_INT)
        is_list = attribute.type.value.startswith("List") and attribute.type is not AttrType.LIST_INT
        return is_odd or (is_list and self.names[attribute.name] != attribute.name)


def _mapping(pairs: dict[str, str]) -> Code:
    return Brackets("{", [f"{quoted(key)}: {quoted(value)}" for key, value in pairs.items()], "}")
