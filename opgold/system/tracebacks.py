"""Say where in an operator's or a backend's own code an exception arose."""

import site
import sysconfig
import traceback

USERS_PACKAGE = "opgold_operators_"  # what the names of the modules of a user's operators start with
_LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), "<frozen", "<string>")


def place_of(error: BaseException) -> str:
    """The last line of such code in its traceback; none for a fault of opgold's engine."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}"
    place, is_called_by_us = "", False
    for frame, line in traceback.walk_tb(error.__traceback__):
        module, file = frame.f_globals.get("__name__") or "", frame.f_code.co_filename
        if module.startswith((USERS_PACKAGE, "opgold.golden.ops.")):
            place = f"{file}:{line}"
        elif module.partition(".")[0] == "opgold":
            is_called_by_us = True
        elif is_called_by_us and not file.startswith(_LIBRARIES):
            place = f"{file}:{line}"
    return place


def explained(error: BaseException) -> str:
    place = place_of(error)
    return f"{place}{': ' if place else ''}{type(error).__name__}: {error}"


def defined_at(function: object) -> str:
    """For the start of a message; empty for a function that opgold has put together."""
    code, module = getattr(function, "__code__", None), getattr(function, "__module__", "")
    return f"{code.co_filename}:{code.co_firstlineno}: " if code and not module.startswith("opgold.") else ""
