"""
A call with one wrong argument, and with the outputs that follow from that argument.

In `argument`, the outputs stay those of the valid call. A library that has lost a check may then still reject the call,
because of an output's shape.
"""

from collections.abc import Iterator

from opgold.cases.generate.arguments import mistakes
from opgold.cases.generate.candidates import Proposal, Task
from opgold.cases.generate.solver import Solver
from opgold.golden.spec.contract import fitting_shapes
from opgold.golden.tensor.tensors import NO_VIEW


def with_fitted_outputs(solver: Solver) -> Iterator[Task]:
    if any(output.needs for output in solver.operator.outputs):
        yield _fitted(solver)


def _fitted(solver: Solver) -> Task:
    if not (valid := solver.valid(solver.base)):
        return
    for kind, label, call in mistakes(solver, valid):
        if not (kind.startswith(("shape of", "value of")) and (wrong := call())) or wrong.is_valid:
            continue
        shapes = fitting_shapes(solver.operator, wrong.arguments, solver.scope.contract_soc)
        outputs = {name: wrong.arguments[name].but(shape=shape, **NO_VIEW) for name, shape in shapes.items()}
        fitted = outputs and solver.judged(wrong.factors, {**wrong.arguments, **outputs})
        if fitted and fitted.validation.broken == wrong.validation.broken:
            yield Proposal(label, f"{label.replace('-', ': ')}, with outputs that fit", fitted)
