"""Try a call that may be invalid. Its data is made here and stays here, as only the shapes are wanted."""

import io
from contextlib import redirect_stdout
from dataclasses import replace

from opgold.golden.tensor.number_types import Float
from opgold.golden.ttk.messages import Made, Make, Tried, Try
from opgold.golden.ttk.requests import request_for
from opgold.golden.ttk.standards import agree
from opgold.golden.ttk.worker.calls import make
from opgold.golden.ttk.worker.limits import limited
from opgold.golden.ttk.worker.loading import Code


def tried(request: Try, code: Code) -> Tried:
    with redirect_stdout(io.StringIO()):  # some plugins print their arrays, and hundreds of calls are tried
        with limited(code.files):
            made = make(asked := request_for(request.case, request.row), code, traces=False)
        shapes = {name: each.shape for name, each in {**made.inputs, **made.goldens}.items()}
        return Tried(shapes, not request.checks_drift or _is_steady(asked, made, code))


def _is_steady(asked: Make, made: Made, code: Code) -> bool:
    floats = {name: each for name, each in made.goldens.items() if isinstance(each.dtype, Float)}
    if made.promoted or not floats:
        return True
    assert asked.row.plugin
    row = replace(asked.row, plugin=replace(asked.row.plugin, promote=True))
    try:
        with limited(code.files):
            wide = make(replace(asked, row=row, inputs=made.inputs, customise=False), code, traces=False).goldens
    except Exception:  # it may not take the wider dtype
        return False
    return all(name in wide and agree(golden, wide[name]) for name, golden in floats.items())
