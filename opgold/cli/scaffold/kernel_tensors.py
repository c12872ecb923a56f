"""The inputs and outputs of a draft: dtypes from the definition, and shapes from what the rows have in common."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from opgold.cli.scaffold.kernels import FolderKernel
from opgold.cli.scaffold.layout import Brackets, Code, after, call, laid_out, quoted
from opgold.cli.scaffold.row_shapes import Column, is_same, patterns_of
from opgold.cli.scaffold.spelling import dtype_code, dtypes_code, literal, option
from opgold.golden.spec.graph import AttrType
from opgold.golden.spec.socs import on_socs
from opgold.golden.tensor import shapes
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import ND
from opgold.system.errors import InputError

_MOST_COMBINATIONS = 40


@dataclass(frozen=True)
class Tensors:
    """Ports go by their places: the inputs, and then the outputs."""

    kernel: FolderKernel
    names: Sequence[str]
    attributes: Mapping[str, str]  # ours for each of the kernel's

    @cached_property
    def main(self) -> int:
        """The first input that is always there, and if possible one that holds data."""
        usable = [at for at in self._required if self._choices(at)]
        if not usable:
            raise InputError(
                f"--from {self.kernel.folder}: an operator needs an input that is not optional, in a dtype that "
                f"opgold has, and {self.kernel.signature.type} has none"
            )
        return min(usable, key=lambda at: self.kernel.inputs[at].value_dependent)

    @cached_property
    def main_dtypes(self) -> dict[str, tuple[DType, ...]]:
        return {soc: each for soc, each in self.kernel.dtypes_of(self.main).items() if each}

    def usual_dtype(self, port: int) -> DType:
        """In a combination that is legal, if the definition lists any."""
        order = (FLOAT32, FLOAT16)
        if legal := self.kernel.combinations.get(self.kernel.soc):
            return min(legal, key=lambda each: (*order, each[self.main]).index(each[self.main]))[port]
        source = port if (other := self._dtype_source(port)) is None else other
        return min(self._choices(source) or order, key=lambda each: (*order, each).index(each))

    @property
    def are_tied(self) -> bool:
        """Whether every shape follows from the main one."""
        others = [at for at in range(len(self.names)) if at != self.main and self.kernel.ports[at].kind != "optional"]
        is_free = not any(port.value_dependent for port in self.kernel.inputs)
        return is_free and all(self._shape(at) or self._shape_source(at) is not None for at in others)

    @property
    def guessed_outputs(self) -> list[str]:
        return [self.names[at] for at in self._outputs if self._is_shape_open(at) or self._is_dtype_open(at)]

    @property
    def inputs(self) -> str:
        return self._listed("inputs", self._inputs)

    @property
    def outputs(self) -> str:
        return self._listed("outputs", self._outputs)

    @cached_property
    def legal(self) -> str:
        """The table for a rule, where the dtypes of the inputs are not free of each other."""
        free = self._free_inputs
        legal = list(dict.fromkeys(tuple(each[at] for at in free) for each in self._combinations))
        if not self.kernel.combinations or not len(legal) < math.prod(len(self._choices(at)) for at in free):
            return ""
        return laid_out(Brackets("LEGAL = [", list(map(literal, legal)), "]")) * (len(legal) <= _MOST_COMBINATIONS)

    @property
    def in_legal(self) -> list[str]:
        return [self.names[at] for at in self._free_inputs]

    @property
    def _free_inputs(self) -> list[int]:
        ports = self.kernel.ports
        return [at for at in self._inputs if self._dtype_source(at) is None and ports[at].kind == "required"]

    @property
    def _required(self) -> list[int]:
        return [at for at, port in enumerate(self.kernel.inputs) if port.kind != "optional"]

    @cached_property
    def _inputs(self) -> list[int]:
        return sorted(range(len(self.kernel.inputs)), key=lambda at: at != self.main)

    @property
    def _outputs(self) -> range:
        return range(len(self.kernel.inputs), len(self.names))

    def _earlier(self, port: int) -> list[int]:
        """The inputs that a port can follow."""
        before = self._inputs[: self._inputs.index(port)] if port in self._inputs else self._inputs
        return [at for at in before if at in self._required]

    def _listed(self, role: str, ports: Sequence[int]) -> str:
        return option(role, Brackets("{", [after(f"{quoted(self.names[at])}: ", self._code(at)) for at in ports], "}"))

    def _code(self, at: int) -> Code:
        port, is_output = self.kernel.ports[at], at in self._outputs
        dtype_of, shape_of, shape = self._dtype_source(at), self._shape_source(at), self._shape(at)
        options = ["listed=True" * (port.kind == "list"), "optional=True" * (port.kind == "optional")]
        options += ["read_by_contract=True" * (port.value_dependent and not is_output), self._format(at)]
        if is_output:
            options += ["checks_shape=False" * self._is_shape_open(at), "checks_dtype=False" * self._is_dtype_open(at)]
            options += ["shape_from_data=True" * port.shape_from_data]
        if is_output and self._is_dtype_open(at):  # the usual call is the best guess
            dtype_of = next(
                (each for each in self._earlier(at) if self.usual_dtype(each) == self.usual_dtype(at)), None
            )
        own: Code = "" if dtype_of is not None else self._dtypes(at)
        if is_output and shape_of is None and not shape:
            shape_of = self.main
        is_list = shape_of is not None and self.kernel.ports[shape_of].kind == "list"
        is_like = is_list == (port.kind == "list") and (bool(own) or dtype_of == shape_of)
        if shape_of is not None and is_like:
            return call("declare.like", quoted(self.names[shape_of]), own, *options)
        if is_output and shape_of is not None:
            name = self.names[shape_of]
            shape = f"lambda {name}: {name}{'[0]' * is_list}.shape"
        if is_output and port.kind == "list":
            return call("declare.tensor", self._list_of_specs(at, shape_of), *options)
        like = f"like={quoted(self.names[dtype_of])}" if dtype_of is not None else ""
        return call("declare.tensor", shape, after("dtypes=", own) if own else "", like, *options)

    def _list_of_specs(self, port: int, shape_of: int | None) -> str:
        source = self.main if shape_of is None else shape_of
        name, dtype_of = self.names[source], self._dtype_source(port)
        dtype = "each.dtype" if dtype_of is not None else dtype_code(self.usual_dtype(port))
        members = name if self.kernel.ports[source].kind == "list" else f"[{name}]"
        return f"lambda {name}: tuple(declare.TensorSpec({dtype}, each.shape) for each in {members})"

    def _format(self, port: int) -> str:
        formats = {spec.format or ND for example in self.kernel.examples for spec in example.tensors[port]}
        return f"format={quoted(formats.pop())}" if len(formats) == 1 and ND not in formats else ""

    # Dtypes

    @cached_property
    def _combinations(self) -> list[tuple[DType | None, ...]]:
        """Those of the definition, or else those of the rows."""
        of_rows = (tuple(each[0].dtype if each else None for each in row.tensors) for row in self.kernel.examples)
        return [each for legal in self.kernel.combinations.values() for each in legal] or list(of_rows)

    def _choices(self, port: int) -> list[DType]:
        return list(dict.fromkeys(dtype for each in self.kernel.dtypes_of(port).values() for dtype in each))

    def _dtype_source(self, port: int) -> int | None:
        ports = self.kernel.ports

        def follows(other: int) -> bool:
            if self._combinations:
                return all(each[port] in (None, each[other]) for each in self._combinations)
            return set(ports[port].dtypes) == set(ports[other].dtypes)

        is_fixed = len(self._choices(port)) == 1 and self._choices(self.main)[1:]
        return None if is_fixed else next(filter(follows, self._earlier(port)), None)

    def _is_dtype_open(self, output: int) -> bool:
        return self._dtype_source(output) is None and len(self._choices(output)) != 1

    def _dtypes(self, port: int) -> Code:
        if port in self._outputs:
            return dtype_code(self.usual_dtype(port))
        choices = self._choices(port)
        if port != self.main or self.main_dtypes == on_socs(choices):
            return dtypes_code(choices) if choices else ""
        entries = [
            after(f"socs.{soc.upper()}: ", dtypes_code(each, several=True)) for soc, each in self.main_dtypes.items()
        ]
        return Brackets("{", entries, "}")

    # Shapes

    def _column(self, port: int) -> Column:
        """A list counts as one tensor with the shapes of its members run together."""
        rows = (example.tensors[port] for example in self.kernel.examples)
        if self.kernel.ports[port].kind != "list":
            return [members[0].shape if members else None for members in rows]
        return [tuple(length for spec in members for length in (-1, *spec.shape)) or None for members in rows]

    def _shape_source(self, port: int) -> int | None:
        """The first input with the same shape in every row. Without rows, an output is guessed to have the main one."""
        if not self.kernel.examples or self.kernel.ports[port].value_dependent:
            return None
        same = (at for at in self._earlier(port) if is_same(self._column(port), self._column(at)))
        found = next(same, None)
        # `like` wants one shape for all the members of a list of inputs.
        return None if port in self._inputs and self.kernel.ports[port].kind == "list" else found

    def _is_shape_open(self, output: int) -> bool:
        return self._shape_source(output) is None and not self._shape(output)

    def _shape(self, port: int) -> str:
        return self._computed.get(port) or (quoted(text) if (text := self.patterns.get(self.names[port])) else "")

    @cached_property
    def _unlike(self) -> list[int]:
        """The ports that have rows, and a shape of their own."""
        plain = (at for at in (*self._inputs, *self._outputs) if self.kernel.ports[at].kind != "list")
        return [
            at for at in plain if self._shape_source(at) is None and any(each is not None for each in self._column(at))
        ]

    @cached_property
    def _computed(self) -> dict[int, str]:
        """The outputs whose shape is a broadcast or a reduction in every row."""
        found: dict[int, str] = {}
        for at in (at for at in self._unlike if at in self._outputs):
            ways = (code for code, column in self._ways if is_same(self._column(at), column))
            found |= {at: code} if (code := next(ways, "")) else {}
        return found

    @cached_property
    def _ways(self) -> list[tuple[str, Column]]:
        ports, main = self.kernel.ports, self.names[self.main]
        plain = [at for at in self._required if ports[at].kind == "required" and not ports[at].value_dependent]
        ways = list(self._reductions()) if self.main in plain else []
        if plain[1:] and self.main in plain:
            rows = zip(*map(self._column, plain), strict=True)
            names, given = (", ".join(f"{self.names[at]}{part}" for at in plain) for part in ("", ".shape"))
            code = f"lambda {names}: declare.shapes.broadcast_shape({given}) or {main}.shape"
            ways.append((code, [shapes.broadcast_shape(*(each or () for each in row)) for row in rows]))
        return ways

    def _reductions(self) -> Iterator[tuple[str, Column]]:
        declared = [each for each in self.kernel.signature.attributes if each.name in self.attributes]
        axes = [each for each in declared if each.type in (AttrType.INT, AttrType.LIST_INT)]
        for axis, flag in product(axes, (each for each in declared if each.type is AttrType.BOOL)):
            with suppress(ArithmeticError, LookupError, TypeError, ValueError):
                column = []
                for shape, example in zip(self._column(self.main), self.kernel.examples, strict=True):
                    dims, keeps = (example.row.attributes.get(each.name, each.default) for each in (axis, flag))
                    column.append(shapes.reduced(shape or (), _as_axes(dims), bool(keeps)))
                names = (self.names[self.main], self.attributes[axis.name], self.attributes[flag.name])
                yield f"declare.reduced({', '.join(map(quoted, names))})", column

    @cached_property
    def patterns(self) -> dict[str, str]:
        ports = [at for at in self._unlike if at not in self._computed and not self.kernel.ports[at].shape_from_data]
        if self._computed and not any(at in self._outputs for at in ports):
            return {}
        inputs, outputs = (
            {self.names[at]: self._column(at) for at in ports if at in side} for side in (self._inputs, self._outputs)
        )
        declared = (each for each in self.kernel.signature.attributes if each.type is AttrType.INT)
        values = {
            self.attributes[each.name]: [
                one.row.attributes.get(each.name, each.default) for one in self.kernel.examples
            ]
            for each in declared
        }
        axes = {name: each for name, each in values.items() if all(type(value) is int for value in each)}
        return patterns_of(
            inputs, outputs, axes if self.main in ports else {}, [*self.names, *self.attributes.values()]
        )


def _as_axes(written: Any) -> Any:
    return tuple(written) if isinstance(written, list) else written
