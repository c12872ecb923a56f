"""The command line. Commands import what they need themselves, so that none pays for another's libraries."""

import atexit
import gc
import inspect
import io
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from opgold import __version__
from opgold.cli import calls, files, importers, operators, results, suites
from opgold.cli.groups import spread
from opgold.system.errors import InputError, said

if TYPE_CHECKING:
    from opgold.runners.options import Option

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_BY_JOB: dict[str, Sequence[Callable[..., None]]] = {
    "Run cases": (suites.list_, calls.run, calls.doctor),
    "Make and use golden data": (suites.gen, files.verify, files.check, files.compare),
    "Read results": (results.diff, results.report, results.merge, results.calibrate),
    "Reduce and reproduce a failure": (calls.shrink, calls.repro),
    "Write operators and cases": (operators.ops, operators.new, suites.lint, suites.score),
    "Work with TTK and ATK": (importers.import_, importers.export, importers.crosscheck),
}


def _name(command: Callable[..., None]) -> str:
    return command.__name__.removesuffix("_")


def _summary(command: Callable[..., None]) -> str:
    return (inspect.getdoc(command) or "").partition("\n\n")[0]


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, commands in _BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(_name(each).ljust(width), _summary(each)) for each in commands])


def _app(words: Sequence[str]) -> typer.Typer:
    """The flags of `run` and `shrink` depend on the backend among these words."""
    app = typer.Typer(
        cls=_ByJob,
        callback=_options,
        help="Golden data and system tests for Ascend CANN operators.\n\n"
        "A case is one call of an operator, and a suite is a set of cases. A golden is the expected output "
        "of a case. A contract is the set of rules that a valid call satisfies.\n\n"
        "Example: opgold run --op softmax --backend sim\n\n"
        "The exit status is 0 if every result is as expected. It is 1 if a case fails or has an error, "
        "or if data differs. It is 2 if the command line or the input is wrong, or if no case ran.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in (each for commands in _BY_JOB.values() for each in commands):
        app.command(_name(command))(spread(command, partial(_backend_options, _name(command), words)))
    return app


def _backend_options(command: str, words: Sequence[str]) -> "list[Option]":
    if command != next((word for word in words if not word.startswith("-")), None):
        return []
    from opgold.runners.registry import options_with

    parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--backend=") else [word])]
    named = [name for flag, name in pairwise(parts) if flag == "--backend"]
    return list(options_with(*named[-1:]).values())


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"opgold {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # torch may import it, and it would list its objects as leaks
        gc.freeze()


def main() -> None:
    # Modules and cases stay to the end, so looking for garbage among them is time lost.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the locale lacks must not cost the verdict
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _app(sys.argv[1:])(prog_name="opgold")
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = said(error)
    except MemoryError:
        problem = "out of memory"
    except Exception as error:
        from opgold.system.tracebacks import explained, place_of

        if not place_of(error):
            raise
        problem = explained(error)
    print(f"opgold: error: {problem}", file=sys.stderr)
    sys.exit(2)
