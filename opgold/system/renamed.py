"""A released name keeps working beside its better one."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

_F = TypeVar("_F", bound=Callable[..., Any])


def also_named(**current: str) -> Callable[[_F], _F]:
    """For a function or a dataclass. Each keyword is an earlier name of a parameter, with its current one."""

    def accepting(target: _F) -> _F:
        if isinstance(target, type):
            target.__init__ = accepting(target.__init__)  # type: ignore[misc]
            for earlier, name in current.items():
                setattr(target, earlier, property(operator.attrgetter(name)))
            return target

        @functools.wraps(target)
        def call(*args: Any, **kwargs: Any) -> Any:
            # The earlier name wins, since `dataclasses.replace` passes the current one too.
            renamed = {name: kwargs.pop(earlier) for earlier, name in current.items() if earlier in kwargs}
            return target(*args, **kwargs | renamed)

        return cast(_F, call)

    return accepting
