"""typer wants a parameter for each flag. This spreads a group of flags out for it, and gathers them again."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from opgold.system.errors import InputError

if TYPE_CHECKING:
    from opgold.runners.options import Option

_OPTIONS = "backend_options"
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def spread(command: Callable[..., None], options_of: Callable[[], Sequence["Option"]]) -> Callable[..., None]:
    """A flag that is in two groups is one flag. `options_of` is asked only if the command takes a backend."""
    flags: dict[str, inspect.Parameter] = {}
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in declared.items() if is_dataclass(each.annotation)}
    for name, parameter in declared.items():
        for each in fields(groups[name]) if name in groups else ():
            default = parameter.empty if each.default is MISSING else each.default
            flags[each.name] = inspect.Parameter(each.name, _KEYWORD, default=default, annotation=each.type)
        if name not in groups:
            flags[name] = parameter.replace(kind=_KEYWORD)
    options = {f"option_{each.name}": each for each in options_of()} if flags.pop(_OPTIONS, None) else {}
    _check_distinct(flags, list(options.values()))
    flags |= {key: _parameter(key, option) for key, option in options.items()}

    def gathered(**given: Any) -> None:
        given[_OPTIONS] = {option.name: given[key] for key, option in options.items()}
        given |= {
            name: group(**{each.name: given[each.name] for each in fields(group)}) for name, group in groups.items()
        }
        command(**{name: given[name] for name in declared})

    gathered.__signature__ = inspect.Signature(list(flags.values()))  # type: ignore[attr-defined]
    gathered.__doc__ = command.__doc__
    return gathered


def _parameter(key: str, option: "Option") -> inspect.Parameter:
    text = option.help + ("" if option.default is None else f" Default: {option.default}.")
    kind: Any = list[option.type] if option.repeatable else option.type  # type: ignore[name-defined]
    annotation = Annotated[kind | None, typer.Option(option.flag, metavar=option.metavar, help=text)]
    return inspect.Parameter(key, _KEYWORD, default=None, annotation=annotation)


def _check_distinct(flags: Mapping[str, inspect.Parameter], options: Sequence["Option"]) -> None:
    """Otherwise a backend's option would silently take the place of one of ours."""
    taken = {"--help"}
    for name, parameter in flags.items():
        info = parameter.annotation.__metadata__[0]
        taken |= {info.default if isinstance(info.default, str) else f"--{name.replace('_', '-')}"}
        taken |= set(getattr(info, "param_decls", None) or ())
    for option in options:
        if option.flag in taken:
            raise InputError(f"the backend declares {option.flag}, which is a flag of opgold's; rename that option")
        taken.add(option.flag)
