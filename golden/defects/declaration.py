"""One known defect of upstream: which calls have it, how they fail, and how that is known."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from textwrap import dedent, indent
from typing import Any

from opgold.golden.defects.symptom import Symptom
from opgold.golden.spec import by_name
from opgold.golden.spec.cann_versions import NEWEST, CannVersion, version_named
from opgold.golden.spec.case import Case
from opgold.golden.tensor.tensors import Tensor

PHASE_1 = "phase 1"


@dataclass(frozen=True)
class Evidence:
    repository: str
    file: str  # from the root of the repository
    place: str  # a function, or a commit
    compiled: bool = False  # the compiled code has shown it; otherwise it was only read

    def __str__(self) -> str:
        how = "seen in the compiled code" if self.compiled else "only read in the source"
        return f"{self.repository}, {self.file}, {self.place} ({how})"


@dataclass(frozen=True, kw_only=True, eq=False)
class Defect:
    name: str
    summary: str
    trigger: Callable[..., bool]
    symptom: Symptom
    socs: tuple[str, ...]
    since: CannVersion
    fixed_in: CannVersion | None
    evidence: Evidence
    examples: Mapping[str, str]
    breaks: tuple[str, ...]
    also_valid: bool
    kernel: str
    damaged: Callable[..., Sequence[str]] | None  # in place of the symptom's tensors, where the call decides them

    @property
    def calls(self) -> str:
        """The trigger in words."""
        return " ".join((inspect.getdoc(self.trigger) or "").split())

    @property
    def versions(self) -> str:
        return f"from {self.since}" + (f", fixed in {self.fixed_in}" if self.fixed_in else "")

    def is_in(self, soc: str, version: CannVersion | None) -> bool:
        """An unknown version counts as the newest, as it does for contracts."""
        version = version or NEWEST
        return soc in self.socs and self.since <= version and not (self.fixed_in and self.fixed_in <= version)

    def is_triggered_by(self, case: Case, inputs: Mapping[str, Tensor], *, deterministic: bool) -> bool:
        broken = case.validation.broken
        is_of_its_kind = any(rule in broken for rule in self.breaks) if broken else self.also_valid or not self.breaks
        if case.op not in self.examples or not is_of_its_kind:
            return False
        call = _call_of(case) | {"data": inputs, "deterministic": deterministic}
        return by_name.can_call(self.trigger, call) and bool(by_name.call(self.trigger, call))

    def tensors_of(self, case: Case) -> Sequence[str]:
        """The only ones that it damages in a call that triggers it. Empty for any."""
        return by_name.call(self.damaged, _call_of(case)) if self.damaged else self.symptom.tensors

    @property
    def suite(self) -> str:
        """Its smallest cases, as a case file."""
        socs = ", ".join(self.socs)
        return "---\n".join(
            f"op: {op}\nsocs: [{socs}]\ncases:\n  {self.name}:\n{indent(dedent(example).strip(), '    ')}\n"
            for op, example in self.examples.items()
        )


def _call_of(case: Case) -> dict[str, Any]:
    about = {"op": case.op, "api": case.api.name, "soc": case.soc, "broken": case.validation.broken}
    return {**case.operator.with_lists(case.arguments), **about, "arguments": case.arguments, "outputs": case.outputs}


def defect(
    summary: str,
    *,
    fails_as: str | Sequence[str],
    socs: Collection[str],
    since: str,
    evidence: Evidence,
    examples: Mapping[str, str],
    fixed_in: str = "",
    statuses: Sequence[int] = (),
    step: str = "",
    tensors: Sequence[str] | Callable[..., Sequence[str]] = (),
    breaks: Sequence[str] = (),
    also_valid: bool = False,
    kernel: str = "",
) -> Callable[[Callable[..., Any]], Defect]:
    """
    Declare the defect whose trigger is the decorated function. It has that function's name.

    The function takes arguments of the operator by name, as a rule does. It may also name `op`, `api`, `soc`, `broken`
    (the broken rules), `deterministic` (the device's setting), `arguments` (all, with the members of lists), `outputs`
    and `data` (the inputs, as `Tensor`). Its docstring says in words which calls it holds for.

    Args:
        summary: One sentence that says what upstream does wrong.
        fails_as, statuses, step, tensors: How the calls fail; see `Symptom`. `tensors` may be a function of the call.
        since, fixed_in: The first version of CANN that is known to have it, and the first that no longer has.
        examples: For each operator that has the defect, a smallest case in YAML.
        breaks: For a defect of invalid calls: the rules, of which a call must break one. Otherwise it must be valid.
        also_valid: With `breaks`: valid calls have the defect too.
        kernel: For a defect of a kernel or its tiling: its type, so that a vendor's own kernel is not excused.
    """
    kinds = (fails_as,) if isinstance(fails_as, str) else tuple(fails_as)
    named = () if callable(tensors) else tuple(tensors)
    return lambda trigger: Defect(
        name=trigger.__name__,
        summary=summary,
        trigger=trigger,
        symptom=Symptom(fails_as=kinds, statuses=tuple(statuses), step=step, tensors=named),
        socs=tuple(socs),
        since=version_named(since),
        fixed_in=version_named(fixed_in) if fixed_in else None,
        evidence=evidence,
        examples=examples,
        breaks=tuple(breaks),
        also_valid=also_valid,
        kernel=kernel,
        damaged=tensors if callable(tensors) else None,
    )
