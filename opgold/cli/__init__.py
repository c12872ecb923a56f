"""The command line. Commands import what they need themselves, so that none pays for another's libraries."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from opgold import __version__
from opgold.cli import calls, files, importers, operators, results, suites
from opgold.system.errors import InputError

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(
    help="Golden data and system tests for Ascend CANN operators.\n\n"
    "Exit status: 0 all as expected; 1 a case failed or erred, or data differs; 2 bad usage or input, or no case ran.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command("list")(suites.list_)
for command in (
    *(suites.gen, files.verify, calls.run, results.diff, results.report, results.merge, results.calibrate),
    *(calls.shrink, calls.repro, suites.score, suites.lint, calls.doctor, files.check, files.compare),
):
    app.command()(command)
app.command()(importers.crosscheck)
app.command("import")(importers.import_)
app.command()(importers.export)
app.command()(operators.ops)
app.command()(operators.new)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"opgold {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    # Modules and cases stay to the end, so looking for garbage among them is time lost.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the locale lacks must not cost the verdict
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="opgold")
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        problem = "out of memory"
    print(f"opgold: error: {problem}", file=sys.stderr)
    sys.exit(2)
