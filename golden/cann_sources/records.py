"""What the readers give. Dtypes and formats are by opgold's names, also those that opgold lacks, such as qint8."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from opgold.golden.spec.graph import AttrType

Kind = Literal["required", "optional", "list"]


@dataclass(frozen=True)
class Parameter:
    """An input or an output."""

    name: str
    kind: Kind = "required"
    dtypes: tuple[str, ...] = ()  # none if the source does not limit them
    symbol: str = ""  # parameters of a proto with one symbol have one dtype
    value_dependent: bool = False  # only a definition says this, and the next
    shape_from_data: bool = False


@dataclass(frozen=True)
class Attribute:
    name: str
    type: AttrType
    required: bool = False
    default: Any = None  # None if there is none. A list is a tuple, and a Type is a dtype's name.


@dataclass(frozen=True)
class Proto:
    type: str
    file: Path
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    attributes: tuple[Attribute, ...]


@dataclass(frozen=True)
class Combination:
    """One legal choice. Each has an entry for every input and then for every output."""

    dtypes: tuple[str, ...]
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Kernel:
    """An operator on one chip, with that chip's overrides applied."""

    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    combinations: tuple[Combination, ...]


@dataclass(frozen=True)
class Definition:
    type: str
    file: Path
    inputs: tuple[Parameter, ...]  # with the dtypes of all chips
    outputs: tuple[Parameter, ...]
    attributes: tuple[Attribute, ...]
    kernels: Mapping[str, Kernel] = field(default_factory=dict)  # by SoC; none in a definition for the AI CPU
