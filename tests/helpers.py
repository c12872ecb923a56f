import csv
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.expected import generate
from opgold.golden.spec.socs import DEFAULT_SOC
from opgold.golden.tensor.tensors import Tensor

ROOT = Path(__file__).parent.parent
# The operators for which the simulated device has a kernel in C.
WITH_KERNELS = ("arg_max_grad", "circular_pad_grad", "conv2d", "pad_v2", "repeat_interleave_grad")
ONLY_WITH_KERNELS = [word for op in WITH_KERNELS for word in ("--op", op)]
CATALOGUE = Catalogue()
operator_named = CATALOGUE.operator_named
OPGOLD = Path(sys.executable).with_name("opgold")
# For Popen. A shell's background job inherits an ignored SIGINT.
AS_IN_A_TERMINAL = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}


def load(text, **selection):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "suite.yaml")
        path.write_text(text, encoding="utf-8")
        return load_suite([path], Selection(**selection))


def explicit(op, /, soc="ascend950", catalogue=CATALOGUE, **arguments):
    [case] = load(yaml.safe_dump({"op": op, "cases": {"it": arguments}}), soc=soc, catalogue=catalogue)
    return case


def given(dtype, values):
    return {"dtype": dtype, "values": values}


def shaped(dtype, *shape, **more):
    return {"dtype": dtype, "shape": list(shape), **more}


def only_expected(case):
    [expected] = generate(case).expected.values()
    return expected


def tensor(dtype, values):
    return Tensor(dtype, dtype.round(np.asarray(values, np.float64)))


@cache
def bundled(soc="ascend950"):
    """Enough for the tests of the harness. tests/operators has those that every operator must pass."""
    return [case for op in WITH_KERNELS for case in own_cases(op, soc)]


def every_case():
    return [case for op in CATALOGUE.names for case in own_cases(op)]


@cache
def own_cases(op, soc="ascend950"):
    return load_suite([], Selection(ops=[op], soc=soc))


def home_soc(op):
    """The default one, unless it lacks the operator."""
    socs = operator_named(op).dtypes
    return DEFAULT_SOC if DEFAULT_SOC in socs else next(iter(socs))


def is_always_repacked(op):
    """No row of TTK is written for such a call."""
    valid = (case for case in own_cases(op, home_soc(op)) if case.expect == "ok")
    return all(any(spec.is_repacked for spec in (case.inputs | case.outputs).values()) for case in valid)


def spawn(*arguments, **options):
    return subprocess.run([OPGOLD, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def files_under(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def result_rows(folder):
    with (folder / "results.csv").open(encoding="utf-8", newline="") as file:
        return {row["case"]: row for row in csv.DictReader(file)}
