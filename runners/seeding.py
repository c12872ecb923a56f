"""Whether a random output follows its seeds: a kernel that ignores one gives a good sample, and always the same."""

from collections.abc import Callable
from dataclasses import replace

from opgold.golden.compare.randomness import RandomnessTests
from opgold.golden.expected import CaseData
from opgold.golden.spec.case import Case
from opgold.runners.observation import Diagnosis, Observation, Outputs

_MOST_ELEMENTS = 2**17  # it costs a launch for each seed, and does not depend on the size
_FLIPPED = 2**10  # an offset keeps its sign and its alignment


def ignored_seed(
    case: Case, data: CaseData, first: Outputs, observe: Callable[[Case], Observation]
) -> Diagnosis | None:
    for output in case.operator.outputs_in(case.outputs):
        expected = data.expected.get(output.name)
        if not (expected and expected.random and expected.golden.data.size <= _MOST_ELEMENTS):
            continue
        if RandomnessTests(expected.random, expected.golden.spec).can_be_equal_by_chance():
            continue
        for name in output.seeded_by:
            value = case.arguments[name] ^ _FLIPPED
            seen = observe(replace(case, arguments={**case.arguments, name: value}))
            if seen.diagnosis:
                return replace(seen.diagnosis, message=f"with {name} {value}: {seen.diagnosis.message}")
            if seen.runs.distinct[0][output.name].has_bits_of(first[output.name]):
                message = f"{output.name}: has the same bits with {name} {value} as with {case.arguments[name]}"
                return Diagnosis("fail", "mismatch", message)
    return None
