"""Backends by name: ours, and those that other packages offer through an entry point."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from opgold.runners.backend import CPU, Backend
from opgold.runners.options import Option
from opgold.system.errors import InputError, unknown_name
from opgold.system.tracebacks import explained

ENTRY_POINTS = "opgold.backends"
_BUNDLED = {
    CPU: "opgold.runners.torch.cpu:CpuBackend",
    "aclnn": "opgold.runners.cann.aclnn.backend:AclnnBackend",
    "sim": "opgold.runners.sim.backend:SimulatedBackend",
    "graph": "opgold.runners.cann.graph.backend:GraphBackend",
    "sim-graph": "opgold.runners.sim.graph.backend:SimulatedGraphBackend",
    "torch": "opgold.runners.torch.backend:TorchBackend",
    "exec": "opgold.runners.program.backend:ProgramBackend",
}


def backend_names() -> list[str]:
    return list(dict.fromkeys([*_BUNDLED, *sorted(entry_points(group=ENTRY_POINTS).names)]))


def backend_named(name: str) -> type[Backend]:
    """Only this one is imported, so a broken package spoils no other backend. None can replace a bundled one."""
    offered = (
        {_BUNDLED[name]} if name in _BUNDLED else {each.value for each in entry_points(group=ENTRY_POINTS, name=name)}
    )
    if not offered:
        raise unknown_name("backend", name, backend_names())
    if len(offered) > 1:
        raise InputError(f"the backend {name} is both {' and '.join(sorted(offered))}; uninstall one of them")
    [target] = offered
    try:
        found = EntryPoint(name, target, ENTRY_POINTS).load()
    except Exception as error:
        raise InputError(f"the backend {name} ({target}) cannot be loaded: {explained(error)}") from None
    if not (isinstance(found, type) and issubclass(found, Backend)):
        raise InputError(f"the backend {name} ({target}) is not a subclass of opgold.backends.Backend")
    return found


def options_with(name: str = CPU) -> dict[str, Option]:
    """By name, those of this backend and of the bundled ones."""
    return {option.name: option for each in (*_BUNDLED, name) for option in backend_named(each).options}


def option_values(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """A value for each option of the backend."""
    own = {option.name: option for option in backend_named(name).options}
    for key in given.keys() - own.keys():
        if (option := options_with(name).get(key)) is None:
            raise unknown_name("option", key, options_with(name))
        if option.read(given[key]) != option.unset and not option.ignored_elsewhere:
            owner = next(each for each in _BUNDLED if option in backend_named(each).options)
            raise InputError(f"{option.flag} is an option of the {owner} backend; add --backend {owner}")
    return {key: option.read(given.get(key)) for key, option in own.items()}
