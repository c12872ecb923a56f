"""Wrong kernels made from the right one, by a change to what it reads or writes."""

from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import own_cases, tensor


def with_attributes(**wrong):
    def kernel(case, inputs):
        return cpu.compute(case.operator, inputs, {**case.attributes, **wrong}, case.outputs, case.soc, case.arithmetic)

    return kernel


def with_inputs(**changes):
    """Each change gets the values of its input, and those of all inputs by name."""

    def kernel(case, inputs):
        values = {name: each.wide() for name, each in inputs.items()}
        changed = {name: tensor(inputs[name].dtype, change(values[name], values)) for name, change in changes.items()}
        return cpu.call(case, {**inputs, **changed})

    return kernel


def with_output(name, change):
    def kernel(case, inputs):
        outputs = dict(cpu.call(case, inputs))
        values = {key: each.wide() for key, each in {**inputs, **outputs}.items()}
        return outputs | {name: tensor(outputs[name].dtype, change(values[name], values))}

    return kernel


def caught(case_id, kernel, soc="ascend950"):
    """Whether that core case passes the right kernel and fails this one."""
    [case] = (each for each in own_cases(case_id.partition("/")[0], soc) if each.id == case_id)
    right, wrong = (execute(case, Setup(cpu.CpuBackend(each))) for each in (cpu.call, kernel))
    return (right.outcome, wrong.reason) == ("pass", "mismatch")
