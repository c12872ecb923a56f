"""Find the function that --kernel names."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from opgold.system.errors import InputError, describe, unknown_name
from opgold.system.tracebacks import explained

_MODULE_IN = "/./"  # between the folder that a module is found from and its name


def located(text: str) -> str:
    """So that a worker finds it, which starts in another folder."""
    where, _, name = text.strip().rpartition(":")
    if not (where and all(map(str.isidentifier, name.split(".")))):
        raise InputError(f"--kernel takes FILE.py:NAME or MODULE:NAME, not {describe(text)}")
    if where.endswith(".py"):
        return f"{Path(where).expanduser().absolute()}:{name}"
    top = Path(where.partition(".")[0])
    is_here = _MODULE_IN not in where and top.name and (top.is_dir() or top.with_suffix(".py").is_file())
    return f"{Path.cwd()}{_MODULE_IN}{where}:{name}" if is_here else f"{where}:{name}"


def function_at(text: str) -> Callable[..., Any]:
    """In a worker: it changes the module path, as Python does for a script."""
    where, _, name = text.rpartition(":")
    if where.endswith(".py") and not Path(where).is_file():
        raise InputError(f"--kernel {where}: no such file")
    try:
        module = _file_module(Path(where)) if where.endswith(".py") else _named_module(where)
    except (Exception, SystemExit) as error:
        raise InputError(f"--kernel {where} cannot be imported: {explained(error)}") from None
    try:
        found: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        functions = [each for each, value in vars(module).items() if callable(value) and not each.startswith("_")]
        raise InputError(f"--kernel {where}: {unknown_name('function', name, functions)}") from None
    if not callable(found):
        raise InputError(f"--kernel {where}: {name} is a {type(found).__name__}, not a function")
    return found  # type: ignore[no-any-return]


def _named_module(where: str) -> Any:
    folder, _, name = where.rpartition(_MODULE_IN)
    sys.path += [folder] if folder else []
    return importlib.import_module(name)


def _file_module(file: Path) -> Any:
    sys.path.append(str(file.parent))
    spec = importlib.util.spec_from_file_location("opgold_kernel", file)
    assert spec
    assert spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
