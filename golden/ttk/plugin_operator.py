"""A row of a TTK table and its plugin, as an operator: it has names and goldens, but no contract."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

from opgold.golden.catalogue import imports
from opgold.golden.catalogue.source import Source
from opgold.golden.compare.review import Review
from opgold.golden.expected import CaseData
from opgold.golden.spec.case import Case
from opgold.golden.spec.graph import GraphCall
from opgold.golden.spec.operator import Api, Input, Operator, Output
from opgold.golden.spec.socs import SOCS
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk import goldens, graph_binding, header_binding, hooks
from opgold.golden.ttk.origin import Origin
from opgold.golden.ttk.row import Row, members_of

_WORKING_BYTES = 32


@dataclass(frozen=True)
class PluginOperator(Source):
    row: Row
    has_contract = False
    may_fork = False

    def __reduce__(self) -> tuple[Any, ...]:
        return PluginOperator, (self.row,)

    @cached_property
    def operator(self) -> Operator:
        row = self.row
        api = Api(row.api, (), from_header=lambda signature: header_binding.parameters_for(row, signature))
        return names_alone(row.op, members_of(row.inputs), members_of(row.outputs), (api,) if row.api else ())

    @property
    def code_hash(self) -> str:
        """With the choice of functions. A manifest has the hashes of their files."""
        plugin = self.row.plugin
        return _hash_with(repr(plugin and [plugin.promote, *(member.name for member in plugin.members)]))

    @property
    def own_files(self) -> frozenset[Path]:
        plugin = self.row.plugin
        return imports.user_files_behind(*(member.file for member in plugin.members)) if plugin else frozenset()

    def why_unverified(self) -> str:
        return "" if self.row.plugin else "its plugin was not found; give --plugins"

    def data_of(self, case: Case, given: Mapping[str, Tensor] | None = None) -> CaseData:
        return goldens.generate(case, self.row, given)

    def attributes_of(self, case: Case) -> Mapping[str, Any]:
        return self.row.attributes

    def graph_call_of(self, case: Case) -> GraphCall:
        return graph_binding.call_for(self.row, case.inputs | case.outputs)

    def call_of(self, case: Case) -> object:
        """Without the names of tensors, which depend on the headers and plugins at hand."""
        row = self.row
        tensors = [[case.arguments.get(member or "") for member in slot.members] for slot in row.inputs + row.outputs]
        keywords = {name: value for name, value in row.keywords.items() if not name.endswith(("_name", "_version"))}
        return [tensors, repr(sorted(row.attributes.items())), repr(keywords), list(row.closeness.values())]

    def identity_of(self, case: Case) -> object:
        row = self.row
        if not row.example:
            return [case.op, self.call_of(case)]
        # The golden gave the shapes of its outputs, so they may follow from the random values.
        keywords = {name: value for name, value in row.keywords.items() if name != "output_ori_shapes"}
        unshaped = {name: replace(spec, shape=()) for name, spec in case.outputs.items()}
        call = PluginOperator(replace(row, keywords=keywords)).call_of(
            replace(case, arguments={**case.arguments, **unshaped})
        )
        return [case.op, call]

    def made(self, origin: Origin | None) -> bool:
        """True also where no plugin is at hand to hold it against."""
        plugin = self.row.plugin
        return not plugin or bool(origin and origin.is_of(plugin) and (origin.promoted or not plugin.promote))

    def adopted(self, case: Case, stored: CaseData, code_hash: str) -> CaseData:
        """Another machine may have had other names for the tensors."""
        row, origin = self.row, stored.origin
        assert origin
        names = dict(zip(members_of(origin.inputs + origin.outputs), members_of(row.inputs + row.outputs), strict=True))
        return CaseData(
            {names[name]: tensor for name, tensor in stored.inputs.items()},
            {names[name]: expected for name, expected in stored.expected.items()},
            origin.model_copy(update={"inputs": row.inputs, "outputs": row.outputs}),
        )

    def review(self, data: CaseData, actual: Mapping[str, Tensor], policy: str) -> Review:
        return hooks.review(self.row, data, actual, policy)


def is_grown(case: Case) -> bool:
    """From a row, with only a plugin to vouch for it. Such a case is probably valid, but not surely."""
    return isinstance(case.source, PluginOperator) and bool(case.source.row.example)


def row_of(case: Case) -> Row:
    """For the code that reads and writes TTK's tables."""
    assert isinstance(case.source, PluginOperator)
    return case.source.row


def names_alone(name: str, inputs: tuple[str, ...], outputs: tuple[str, ...], apis: tuple[Api, ...] = ()) -> Operator:
    return replace(_with_names(name, inputs, outputs), apis=apis) if apis else _with_names(name, inputs, outputs)


@cache
def _with_names(name: str, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Operator:
    def undeclared() -> NoReturn:
        raise TypeError(f"opgold does not declare {name}")

    return Operator(
        name=name,
        inputs=tuple(map(Input, inputs)),
        attributes=(),
        outputs=tuple(Output(output, undeclared, "exact", shape_from_data=True) for output in outputs),
        dtypes=dict.fromkeys(SOCS, ()),
        rules=(),
        apis=(),
        reference=undeclared,
        in_torch=None,
        build=undeclared,
        working_bytes=_WORKING_BYTES,
    )


@cache
def _hash_with(choice: str) -> str:
    files = imports.files_behind(*map(imports.own_file, ("golden.ttk.goldens", "golden.ttk.worker.serve")))
    return imports.hash_of(files, choice)
