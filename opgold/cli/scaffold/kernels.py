"""What an operator's folder says of its kernel: its ports, its dtypes on each SoC, its rows and its plugin."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from opgold.cases.loader.files import TABLES, case_files
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.cann_sources.folders import Sources
from opgold.golden.cann_sources.records import Definition, Parameter, Proto
from opgold.golden.catalogue.lookup import Catalogue, plain_name
from opgold.golden.expected import Expected
from opgold.golden.spec.case import NO_GOLDEN, Case
from opgold.golden.spec.socs import DEFAULT_SOC, SOCS, on_socs
from opgold.golden.tensor.dtypes import DTYPES
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import PRIVATE_FORMATS, TensorSpec
from opgold.golden.ttk.finding import Plugins
from opgold.golden.ttk.messages import PluginError
from opgold.golden.ttk.plugin_operator import PluginOperator, row_of
from opgold.golden.ttk.row import KERNEL, Plugin, Row
from opgold.system.errors import InputError

KNOWN_DTYPES = {dtype.name: dtype for dtype in DTYPES}
_MOST_ASKED, _LARGEST_ASKED = 24, 2**18


@dataclass(frozen=True)
class Example:
    """A row. Each port has its members, and none where it is absent."""

    case: Case
    tensors: tuple[tuple[TensorSpec, ...], ...]  # of the inputs, and then of the outputs

    @property
    def row(self) -> Row:
        return row_of(self.case)

    @property
    def size(self) -> int:
        return max((spec.size for members in self.tensors for spec in members), default=0)

    @property
    def cells(self) -> dict[str, str]:
        """As a line of a table, with the shapes that its outputs have here."""
        outputs = zip(self.row.outputs, self.tensors[-len(self.row.outputs) :], strict=True)
        shapes = [slot.nested([spec.shape for spec in members]) if members else None for slot, members in outputs]
        return {**self.row.cells, "output_shapes": repr(shapes), "output_ori_shapes": ""}

    def with_shapes_of(self, goldens: Mapping[str, Expected]) -> "Example":
        """An output that the data shapes keeps its own, which is the largest."""
        outputs = list(self.tensors[-len(self.row.outputs) :])
        for at, slot in enumerate(self.row.outputs):
            pairs = zip(filter(None, slot.members), outputs[at], strict=True)
            if slot.name not in self.row.open_outputs:
                outputs[at] = tuple(_shaped_as(spec, goldens.get(name)) for name, spec in pairs)
        return replace(self, tensors=(*self.tensors[: -len(outputs)], *outputs))


def _shaped_as(spec: TensorSpec, expected: Expected | None) -> TensorSpec:
    """TTK gives a plugin shape [1] for rank 0, so one element is as good as another."""
    if expected is None or expected.golden.data.size == spec.size == 1:
        return spec
    return replace(spec, shape=expected.golden.shape)


@dataclass(frozen=True)
class FolderKernel:
    folder: Path
    proto: Proto | None
    definition: Definition | None
    read_on_host: frozenset[int]
    unread: list[str] = field(default_factory=list)  # what is wrong with each table that was passed over

    @classmethod
    def of(cls, folder: Path) -> "FolderKernel":
        if not folder.is_dir():
            raise InputError(f"--from {folder}: {'it is not a folder' if folder.exists() else 'no such folder'}")
        sources = Sources(folder)
        namesakes = [each for each in sources.types if plain_name(each) == plain_name(folder.resolve().name)]
        if not sources.types:
            raise InputError(
                f"--from {folder}: it has no *_proto.h and no *_def.cpp; for an aclnn function alone, give --header"
            )
        if not namesakes and sources.types[1:]:
            listed = ", ".join(sources.types[:4]) + ", ..." * bool(sources.types[4:])
            raise InputError(f"--from {folder}: it holds several operators ({listed}); name the folder of one")
        name = (namesakes or sources.types)[0]
        definition = sources.definition(name) or sources.ai_cpu_definition(name)
        found = cls(folder, sources.proto(name), definition, sources.read_on_host(name))
        if len(found.ports) == len(found.inputs):
            raise InputError(f"--from {folder}: an operator needs an output, and {name} only changes its inputs")
        return found

    @property
    def signature(self) -> Proto | Definition:
        """For the type and the attributes."""
        found = self.proto or self.definition
        assert found
        return found

    @cached_property
    def inputs(self) -> tuple[Parameter, ...]:
        """Under the names of the definition, which rows use."""
        ports = self._source.inputs
        return tuple(
            replace(port, value_dependent=port.value_dependent or at in self.read_on_host)
            for at, port in enumerate(ports)
        )

    @property
    def ports(self) -> tuple[Parameter, ...]:
        return (*self.inputs, *self._source.outputs)

    @cached_property
    def combinations(self) -> Mapping[str, Sequence[tuple[DType, ...]]]:
        """By SoC, those that opgold has the dtypes for. Without a definition for an AI Core there are none."""
        kernels = self._source.kernels if isinstance(self._source, Definition) else {}
        found = {
            soc: [
                tuple(map(KNOWN_DTYPES.__getitem__, names))
                for names in dict.fromkeys(each.dtypes for each in kernels[soc].combinations)
                if len(names) == len(self.ports) and KNOWN_DTYPES.keys() >= set(names)
            ]
            for soc in SOCS
            if soc in kernels
        }
        return {soc: each for soc, each in found.items() if each}

    def dtypes_of(self, port: int) -> dict[str, tuple[DType, ...]]:
        if self.combinations:
            return {soc: tuple(dict.fromkeys(each[port] for each in legal)) for soc, legal in self.combinations.items()}
        return on_socs([KNOWN_DTYPES[name] for name in self.ports[port].dtypes if name in KNOWN_DTYPES])

    @property
    def soc(self) -> str:
        """The one for which rows are read."""
        return max(self.combinations, key=SOCS.index, default=DEFAULT_SOC)

    def cases(self, tables: Sequence[Path], catalogue: Catalogue) -> list[Case]:
        return load_suite(tables, Selection(catalogue, soc=self.soc, plugins=self._plugins)) if tables else []

    @cached_property
    def examples(self) -> list[Example]:
        """Some tables have placeholders for the shapes of outputs. Then only the rows with a golden count."""
        return self._asked if self.has_wrong_shapes else self._as_written

    @cached_property
    def has_wrong_shapes(self) -> bool:
        written = {id(each.case): each.tensors for each in self._as_written}
        return any(each.tensors != written[id(each.case)] for each in self._asked)

    @property
    def has_goldens(self) -> bool:
        return bool(self._asked)

    @cached_property
    def _as_written(self) -> list[Example]:
        tables = []
        with suppress(InputError):
            tables = [file for file in case_files(self.folder) if file.suffix.lower() in TABLES]
        loaded: list[Case] = []
        for table in tables:
            try:
                loaded += self.cases([table], Catalogue())
            except InputError as error:
                self.unread.append(str(error))
        cases = (case.twin.case if case.twin else case for case in loaded)
        found = (self._example(case) for case in cases if isinstance(case.source, PluginOperator))
        # Empty tensors are where a plugin and a row are least to be trusted.
        return [each for each in found if each and all(spec.size for members in each.tensors for spec in members)]

    @cached_property
    def _asked(self) -> list[Example]:
        """Small rows, with the shapes of their goldens. The plugin runs in its worker, as with --plugins."""
        small = [each for each in self._as_written if each.size <= _LARGEST_ASKED and not each.case.left_out]
        found: list[Example] = []
        for asked, example in enumerate(small[:: len(small) // _MOST_ASKED + 1]):
            with suppress(PluginError):
                found.append(example.with_shapes_of(example.case.source.data_of(example.case).expected))
            if asked >= 2 and not found:
                break
        return found

    @cached_property
    def plugin(self) -> Plugin | None:
        return self._plugins.find(KERNEL, self.signature.type, self.folder.resolve() / "tests" / "assets")

    @cached_property
    def _plugins(self) -> Plugins:
        return Plugins((self.folder,))

    @property
    def _source(self) -> Proto | Definition:
        """A definition with other ports than the proto cannot be paired with it."""
        both = [(len(each.inputs), len(each.outputs)) for each in (self.definition, self.proto) if each]
        return self.definition if self.definition and len(set(both)) == 1 else self.signature

    def _example(self, case: Case) -> Example | None:
        row, outputs = row_of(case), len(self.ports) - len(self.inputs)
        if row.level != KERNEL or plain_name(row.op) != plain_name(self.signature.type):
            return None
        if (case.left_out and case.left_out.reason not in (NO_GOLDEN, "not_covered")) or len(row.outputs) != outputs:
            return None
        absent = [()] * (len(self.inputs) - len(row.inputs))
        slots = (*(slot.members for slot in row.inputs), *absent, *(slot.members for slot in row.outputs))
        tensors = tuple(tuple(case.arguments[name] for name in members if name) for members in slots)
        is_plain = all(spec.format not in PRIVATE_FORMATS for members in tensors for spec in members)
        return Example(case, tensors) if is_plain and len(tensors) == len(self.ports) else None
