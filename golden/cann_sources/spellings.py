"""GE's spellings of dtypes, formats and attributes."""

from typing import Any

from opgold.golden.cann_sources.constants import Symbol
from opgold.golden.cann_sources.tokens import UnreadableError
from opgold.golden.spec.graph import AttrType
from opgold.golden.tensor.codes import DTYPE_CODES

_RENAMED = {"float": "float32", "double": "float64", "bf16": "bfloat16"}
_CODES = {**DTYPE_CODES, "undefined": 28, "uint1": 30, "complex32": 33}

_SIGNED, _UNSIGNED = ("int8", "int16", "int32", "int64"), ("uint8", "uint16", "uint32", "uint64")
_COMPLEX = ("complex32", "complex64", "complex128")
_FLOAT = ("float16", "bfloat16", "float32")
_QUANTIZED = ("qint8", "quint8", "qint32", "qint16", "quint16")
_REAL = (*_FLOAT, "float64", *_SIGNED, *_UNSIGNED)
# The static functions of TensorType, in metadef's graph/types.h.
ALIASES = {
    "ALL": (*_REAL, *_COMPLEX, *_QUANTIZED, "bool", "resource", "string"),
    "QuantifiedType": _QUANTIZED,
    "OrdinaryType": (*_REAL, *_COMPLEX, "bool"),
    "BasicType": (*_REAL, *_COMPLEX, *_QUANTIZED),
    "NumberType": (*_REAL, *_COMPLEX, *_QUANTIZED[:3]),
    "RealNumberType": _REAL,
    "ComplexDataType": _COMPLEX,
    "IntegerDataType": (*_SIGNED, *_UNSIGNED),
    "SignedDataType": _SIGNED,
    "UnsignedDataType": _UNSIGNED,
    "FloatingDataType": ("float16", "float32", "float64"),
    "IndexNumberType": ("int32", "int64"),
    "UnaryDataType": (*_FLOAT, "float64", *_COMPLEX),
    "FLOAT": _FLOAT,
}


def dtype_name(symbol: Any) -> str:
    name = _without("DT_", symbol, "dtype").lower()
    return _RENAMED.get(name, name)


def format_name(symbol: Any) -> str:
    return _without("FORMAT_", symbol, "format")


def attribute_type(word: str) -> AttrType:
    try:
        return AttrType(word)
    except ValueError:
        raise UnreadableError(f"it has an attribute of type {word}, which opgold cannot pass") from None


def default_of(kind: AttrType, value: Any) -> Any:
    """None for a default that only the compiler knows, such as a constant of a header that is not at hand."""
    if kind.value.startswith("List"):
        items = [default_of(AttrType(kind.value[4:]), item) for item in (value if isinstance(value, list) else [value])]
        return None if None in items else tuple(items)
    if isinstance(value, Symbol):
        name = dtype_name(value) if value.startswith("DT_") else None
        return name if kind is AttrType.TYPE else _CODES.get(name or "") if kind is AttrType.INT else None
    if isinstance(value, str):
        return value if kind is AttrType.STRING else None
    convert = {AttrType.INT: int, AttrType.FLOAT: float, AttrType.BOOL: bool}.get(kind)
    return convert(value) if convert and isinstance(value, int | float) else None


def _without(prefix: str, symbol: Any, what: str) -> str:
    if not isinstance(symbol, Symbol) or not symbol.startswith(prefix):
        raise UnreadableError(f"it gives {symbol} as a {what}")
    return symbol.removeprefix(prefix)
