"""The one way from outputs to verdicts, whether a backend, a file or a plugin gave them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from opgold.golden.compare.judge import judge
from opgold.golden.compare.policies.names import DEFAULT, DUAL
from opgold.golden.compare.power import Power, power_of, why_inconclusive, zeros_are_wrong, zeros_like
from opgold.golden.compare.verdict import Verdict
from opgold.golden.expected import CaseData, Expected, evaluate, may_be_another_answer
from opgold.golden.spec.case import Case
from opgold.golden.spec.tolerances import Budget, Tolerances
from opgold.golden.tensor.number_types import Float
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk.messages import PluginError
from opgold.golden.ttk.standards import rule_of
from opgold.runners.observation import Outputs
from opgold.runners.torch import cpu


@dataclass(frozen=True, eq=False)
class Judged:
    """A verdict on one output, with what was compared."""

    verdict: Verdict
    actual: Tensor
    expected: Expected
    budget: Budget | None
    peer: Tensor | None
    power: Power


def judge_outputs(
    case: Case, data: CaseData, actual: Outputs, policy: str, tolerances: Tolerances, scalars: Sequence[Tensor] = ()
) -> dict[str, Judged]:
    """Of each output that has a golden. `scalars` are those of `Observation`. Raises `PluginError`."""
    if data.expected.keys() == case.outputs.keys() and may_be_another_answer(case.operator, data.expected, actual):
        data = replace(data, expected=evaluate(case, data.inputs, near=actual))
    peers: Outputs = {}
    if policy in DUAL and any(expected.unrounded for expected in data.expected.values()):
        peers = cpu.compute(
            case.operator, data.inputs, case.attributes, case.outputs, case.soc, case.arithmetic, case.formats
        )
    review, found = case.source.review(data, actual, policy), {}
    for name in data.expected:
        tensor, expected, peer = review.actual[name], review.expected[name], peers.get(name)
        for scalar in scalars:
            tensor = _with_nan_of(scalar, tensor, expected.golden)
        budget = expected.budget(tolerances, case.op, case.tolerance)
        verdict = judge(tensor, expected, budget, policy, peer).overruled(review.opinions.get(name))
        if expected.standard and expected.unrounded and budget and policy == DEFAULT:
            verdict = replace(verdict, comparison=f"{verdict.comparison} + derived bound")
        power = power_of(expected, budget, policy, peer)
        if verdict.opinion:
            zeros = {**actual, name: zeros_like(actual[name])}
            is_blind = verdict.passed and zeros_are_wrong(expected) and _plugin_passes(case, data, zeros, name, policy)
            power = replace(power, undetected=None, passes_zeros=is_blind)
        found[name] = Judged(verdict, tensor, expected, budget, peer, power)
    return found


def inconclusive(judged: Mapping[str, Judged]) -> str:
    """Why these outputs could not have failed. Empty if they could, or did."""
    passed = all(each.verdict.passed for each in judged.values())
    return why_inconclusive({name: each.power for name, each in judged.items()}) if passed else ""


def rules_note(data: CaseData, policy: str) -> str:
    """Which rule judges the goldens of a plugin. Empty for others, and under a policy that the user has chosen."""
    if not data.origin or policy != DEFAULT:
        return ""
    rules = {name: rule_of(each) for name, each in data.expected.items() if each.standard}
    if "compare" in data.origin.hooks or len(set(rules.values())) == 1:
        return "judged by " + ("the plugin's compare" if "compare" in data.origin.hooks else min(rules.values()))
    return ", ".join(f"{name} judged by {rule}" for name, rule in rules.items())


def ignores_tolerance(case: Case, judged: Mapping[str, Judged]) -> bool:
    return bool(case.tolerance) and not any(each.budget for each in judged.values())


def _plugin_passes(case: Case, data: CaseData, actual: Outputs, name: str, policy: str) -> bool:
    try:
        opinion = case.source.review(data, actual, policy).opinions.get(name)
    except PluginError:  # as when it divides by their norm
        return False
    return bool(opinion and opinion.passed)


def why_no_peer(case: Case, policy: str) -> str:
    """Empty if the policy needs none, or there is one."""
    if policy in DUAL and case.operator.is_random:
        return f"{policy} needs a peer with the same random numbers, and {case.op} has none"
    if policy not in DUAL or case.operator.in_torch:
        return ""
    return f"the cpu backend, the peer of {policy}, has no {case.op}"


def _with_nan_of(scalar: Tensor, actual: Tensor, golden: Tensor) -> Tensor:
    """Where the golden has a NaN scalar's bits, one other NaN is as right: CANN turns float16 0x7E00 into 0x7FFF."""
    comparable = isinstance(scalar.dtype, Float) and scalar.dtype == golden.dtype and actual.spec == golden.spec
    if not (comparable and np.isnan(scalar.wide()).all()):
        return actual
    bits = f"u{scalar.data.itemsize}"
    from_scalar = (golden.data.view(bits) == scalar.data.view(bits).reshape(())) & np.isnan(actual.wide())
    converted = np.isin(actual.data.view(bits), actual.data.view(bits)[from_scalar][:1])
    return Tensor(actual.dtype, np.where(from_scalar & converted, golden.data, actual.data))
