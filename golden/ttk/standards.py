"""How a plugin's golden is judged. Unless it could be traced, its terms are unknown, and it has no error scale."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from opgold.golden.compare.judge import judge
from opgold.golden.compare.policies import names
from opgold.golden.compare.policies.constants import constants_for
from opgold.golden.compare.power import power_of
from opgold.golden.expected import Expected
from opgold.golden.numerics.results import BoundedResult
from opgold.golden.spec.tolerances import Budget, Standard, Tolerances
from opgold.golden.tensor.dtypes import FLOAT64, INT4, INT8
from opgold.golden.tensor.number_types import Ieee, Integer, part_of
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk.messages import PluginError
from opgold.system.errors import InputError

MOST_TRACED = 2**20  # elements of a call; tracing holds many arrays of float64
_WIDEST_BOUND = 0.01  # the uniform relative error that a derived bound may pass, if the plain rule would not
_FLOAT64_SHARE = 2.0**-40  # CANN publishes none
_SAMPLE = 2**16
_FILLER = 0.1  # a value with more than this share of the elements, such as a mask's, says nothing of the others
# The options of a spec's standard, with the constant that each sets.
_OPTIONS = {
    names.CANN: {"rtol": "rtol", "atol": "atol", "max_abs_error_limit": "cap"},
    names.MERE_MARE: {"threshold": "threshold"},
    names.CLOSE: {"rtol": "close", "ptol": "close_misses", "atol": "close_atol"},
    names.COSINE: {"rtol": "cosine"},
    names.QUANT: {"ptol": "quant_misses"},
}


def standard_of(golden: Tensor, declared: Mapping[str, str | float], closeness: Mapping[str, float]) -> Standard:
    """`declared` is the spec's entry for the dtype, and `closeness` the row's constants."""
    policy = policy_of(declared)
    if policy == names.QUANT and golden.dtype not in (INT4, INT8):
        raise PluginError("plugin_error", f"the spec asks for `quant` on {golden.dtype}, but it is for int4 and int8")
    if policy in names.DUAL or (isinstance(golden.dtype, Integer) and policy != names.QUANT):
        policy = ""  # a third party's output is not to be had, and integers are exact
    if policy == names.REQUANT and golden.dtype.bits != 8:
        policy = names.BINARY
    options = {name: value for name, value in declared.items() if not isinstance(value, str)}
    constants = {
        **closeness,
        **{ours: options[name] for name, ours in _OPTIONS.get(policy, {}).items() if name in options},
    }
    if policy == names.CANN:
        constants |= {"cap_ulps": 0} if "cap" in constants else {}
        constants |= {"misses": 1 - options["required_matched_ratio"]} if "required_matched_ratio" in options else {}
    return Standard(policy=policy, constants=constants, budget=_budget(golden))


def with_bound(plain: Expected, bound: BoundedResult | None) -> Expected:
    """
    The golden stays the plugin's own. A bound replaces the plain rule.

    It is left out where it misses that golden, leaves an element open, or is too wide to be worth much.
    """
    assert plain.standard
    if bound is None or bound.value.shape != plain.golden.shape:
        return plain
    standard = plain.standard.model_copy(update={"budget": Tolerances().budget(plain.golden.dtype) or Budget()})
    derived = Expected(plain.golden, bound, standard=standard)
    budget, plain_budget = (each.budget(Tolerances(), "", None) for each in (derived, plain))
    power = power_of(derived, budget)
    if power.judged < power.elements or power.passes_zeros or not judge(plain.golden, derived, budget).passed:
        return plain
    passes = power.undetected or 0
    return derived if passes <= _WIDEST_BOUND or passes <= (power_of(plain, plain_budget).undetected or 0) else plain


def agree(golden: Tensor, other: Tensor) -> bool:
    """By the plain rule."""
    expected = Expected(golden, standard=standard_of(golden, {}, {}))
    return golden.has_bits_of(other) or judge(other, expected, expected.budget(Tolerances(), "", None)).passed


def rule_of(expected: Expected) -> str:
    """What judges a plugin's golden under `default`, unless its spec has a `compare`."""
    assert expected.standard
    if expected.standard.policy:
        return f"the spec's standard ({expected.standard.policy})"
    return "a bound derived from the plugin" if expected.unrounded else "the plain rule for plugins"


def policy_of(declared: Mapping[str, str | float]) -> str:
    """Empty for a standard that TTK does not know either."""
    name = str(declared.get("standard", "")).lower()
    with suppress(InputError):
        return name if name in (names.QUANT, names.REQUANT) else names.policy_named(name)
    return ""


def _budget(golden: Tensor) -> Budget:
    """Where terms cancel, the error keeps the size of the terms, for which that of a typical output stands."""
    part = part_of(golden.dtype)
    if not isinstance(part, Ieee):
        return Budget()
    share = _FLOAT64_SHARE if part == FLOAT64 else constants_for(Expected(golden)).threshold
    sample = np.abs(golden.dtype.widen(golden.data.reshape(-1)[:: golden.data.size // _SAMPLE | 1]))
    sizes, counts = np.unique(sample[np.isfinite(sample) & (sample > 0)], return_counts=True)
    usual = np.repeat(sizes, np.where(counts > max(_FILLER * sample.size, 2), 0, counts))
    return Budget(rtol=share, atol=share * float(usual[(usual.size - 1) // 2]) if usual.size else 0.0)
