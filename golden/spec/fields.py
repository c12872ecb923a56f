"""Types for attributes, factors and manifests, which pydantic checks when a file is read."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, Strict, TypeAdapter

from opgold.golden.tensor import literals
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import MAX_RANK, PLAIN_FORMATS, PRIVATE_FORMATS
from opgold.system.errors import unknown_name

_T = TypeVar("_T")


def _by_name(look_up: Callable[[str], _T]) -> PlainValidator:
    return PlainValidator(lambda name: look_up(str(name)))


def _format_named(name: str) -> str:
    if name.upper() not in PLAIN_FORMATS + PRIVATE_FORMATS:
        raise unknown_name("format", name, PLAIN_FORMATS + PRIVATE_FORMATS)
    return name.upper()


Int = Annotated[int, Strict(), Field(ge=-(2**63), lt=2**63)]
Int32 = Annotated[int, Strict(), Field(ge=-(2**31), lt=2**31)]
Int8 = Annotated[int, Strict(), Field(ge=-128, lt=128)]
Flag = Annotated[bool, Strict()]
Count = Annotated[int, Strict(), Field(ge=0, lt=2**63)]
Rank = Annotated[int, Strict(), Field(ge=0, le=MAX_RANK)]
Ints = tuple[Int, ...]
Shape = Annotated[tuple[Count, ...], Field(max_length=MAX_RANK)]
Number = Annotated[literals.Number, PlainValidator(literals.as_number)]
Real = Annotated[float, PlainValidator(literals.as_real)]
Text = Annotated[str, Strict()]
Range = tuple[Number, Number]
DTypeName = Annotated[DType, _by_name(dtype_named), PlainSerializer(lambda dtype: dtype.name, return_type=str)]
CaseId = Annotated[str, Field(pattern=r"^\w+/[^./\\][^/\\]*$")]  # it names a folder, which must be inside its store
FormatName = Annotated[str, _by_name(_format_named)]


@cache
def adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
