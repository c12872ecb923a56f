"""An operator whose aclnn function has had several versions, each of which takes more than the last."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, get_args

from opgold import declare
from opgold.declare import by_name

Version = Literal["v1", "v2", "v3", "v4"]
NOTE = (
    "`version` is the oldest aclnn function that a case may call. The case calls the first function that accepts its "
    "arguments."
)


def attribute(first: Version, last: Version) -> declare.Attribute:
    names = tuple(name for name in get_args(Version) if first <= name <= last)
    return declare.Attribute("version", Literal[names], first)


def function(
    version: Version,
    prototype: str,
    names: Mapping[str, Any] | None = None,
    *,
    when: Callable[..., bool] = lambda: True,
    read: Callable[..., declare.Arguments] = lambda: {},
    **options: Any,
) -> declare.Prototype:
    """Like `declare.aclnn`. The last version must take every call."""

    def is_chosen(**given: Any) -> bool:
        return given["version"] <= version and by_name.can_call(when, given) and by_name.call(when, given)

    read_back = by_name.merged(read, lambda: {"version": version})
    return declare.aclnn(prototype, names, when=is_chosen, read=read_back, **options)
