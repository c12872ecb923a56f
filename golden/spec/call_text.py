"""The tensors and attributes of a call, in the few words that a report shows."""

from collections.abc import Iterable, Mapping
from typing import Any

from opgold.golden.spec.case import Case
from opgold.golden.spec.record import described

SEPARATOR = "; "
_LAYOUT = ("strides", "offset", "storage_shape", "c0", "packed_in")
_MOST_TENSORS, _LONGEST_VALUE = 40, 200


def call_columns(case: Case) -> dict[str, Any]:
    """An output is named where it may be the cause: in a negative case, or as a view."""
    outputs = {name: spec for name, spec in case.passed_outputs.items() if case.expect != "ok" or spec.is_view}
    tensors = (described(name, spec) for name, spec in {**case.inputs, **outputs}.items())
    return {"inputs": tensors_text(tensors), "attributes": attributes_text(case.attributes)}


def tensors_text(tensors: Iterable[Mapping[str, Any]]) -> str:
    """Each is an entry of a manifest."""
    texts = [
        f"{each['name']}: {each['dtype']}{list(each['shape'])} {each['format']}"
        + "".join(f", {key}={each[key]}" for key in _LAYOUT if each.get(key))
        for each in tensors
    ]
    return SEPARATOR.join(texts[:_MOST_TENSORS] + ["..."] * (len(texts) > _MOST_TENSORS))


def attributes_text(attributes: Mapping[str, Any]) -> str:
    return SEPARATOR.join(f"{name}: {_value(value)}" for name, value in attributes.items())


def _value(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    text = str(list(value) if isinstance(value, tuple) else value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
