"""`check_kernel` and `assert_matches`, from their arguments to a verdict."""

import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from opgold.cases.grown.example import Example, on_the_cpu
from opgold.cases.grown.form import Form
from opgold.cases.grown.probe import Probe
from opgold.cases.grown.trials import Sweep
from opgold.golden.compare.judge import inspect, judge
from opgold.golden.compare.pattern import pattern_of
from opgold.golden.compare.policies.names import DUAL, policy_named
from opgold.golden.compare.power import power_of, why_inconclusive
from opgold.golden.spec.socs import DEFAULT_SOC, soc_named
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.traced.goldens import Reference, returned_tensors
from opgold.golden.traced.shadows import UnboundedError
from opgold.golden.traced.tensors import from_torch
from opgold.reports.writers.language.catalogue import Language
from opgold.runners.torch.cpu import warm_up
from opgold.runners.torch.launches import one_line
from opgold.session.kernels import summary
from opgold.session.kernels.bench import Bench, Terms, Tried, name_of
from opgold.session.kernels.pasting import pasted
from opgold.session.kernels.schedule import Schedule
from opgold.session.kernels.search import DeviceLostError, Search
from opgold.system.errors import InputError
from opgold.system.process import checked_timeout

Function = Callable[..., Any]


def mismatch_of(actual: Any, reference: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    """Empty if there is none."""
    example = Example.of(reference, args, kwargs)
    traced = Reference(
        lambda tensors: example.call(reference, tensors), lambda: on_the_cpu(example.specs, example.tensors)
    )
    warm_up()
    try:
        golden = traced.golden()
    except UnboundedError:
        raise
    except Exception as error:  # its own assertion is no verdict on the kernel
        raise InputError(f"the reference raised {one_line(error)}") from error
    names = [name for name in golden.expected if name not in golden.written] or golden.written
    tensors = list(map(from_torch, returned_tensors(actual)))
    if len(tensors) != len(names):
        return f"there are {len(tensors)} tensors, but the reference gives {len(names)}"
    given, texts, powers = dict(zip(names, tensors, strict=True)), [], {}
    expected = traced.nearest(golden, given)
    for name, tensor in given.items():
        budget = expected[name].budget(Tolerances(), "", None)
        verdict, powers[name] = judge(tensor, expected[name], budget), power_of(expected[name], budget)
        if not verdict.passed:
            pattern = (
                ""
                if verdict.malformed
                else pattern_of(inspect(tensor, expected[name], budget).bad, tensor, is_poison=False)
            )
            texts.append(f"{name}: {verdict}" + (f"\n  bad elements: {pattern}" if pattern else ""))
    is_eager = all(tensor.has_bits_of(golden.eager[name]) for name, tensor in given.items())
    if not (texts or is_eager) and (why := why_inconclusive(powers)):
        raise InputError(f"the comparison is inconclusive: {why}")
    return "\n".join(texts)


def examples_of(reference: Function, given: Iterable[Any], dtypes: Iterable[torch.dtype]) -> list[Example]:
    examples = []
    for number, each in enumerate([] if isinstance(given, torch.Tensor) else given, 1):
        if not isinstance(each, tuple | list | dict):
            raise TypeError(
                f"example {number} is a {type(each).__name__}; give a list of argument tuples, as in [(x,)]"
            )
        examples.append(Example.of(reference, (), each) if isinstance(each, dict) else Example.of(reference, each, {}))
        if not examples[-1].tensors:
            raise InputError(f"example {number} has no torch tensor")
    if not examples:
        raise InputError("there is no example; give a list of argument tuples, as in [(x,)]")
    if wrong := [kind for kind in dtypes if not (isinstance(kind, torch.dtype) and kind.is_floating_point)]:
        raise InputError(f"dtypes takes float dtypes of torch, such as torch.bfloat16, not {wrong[0]!r}")
    return examples


def terms_of(soc: str | None, seed: int, policy: str, repeat: int, timeout: float, **switches: Any) -> Terms:
    if (policy := policy_named(policy)) in DUAL:
        raise InputError(f"the policy {policy} needs a peer, which a function does not have")
    for name, value, least in (("seed", seed, 0), ("repeat", repeat, 1)):
        if not (isinstance(value, int) and value >= least):
            raise InputError(f"{name} is a whole number of {least} or more, not {value!r}")
    soc = soc_named(soc or DEFAULT_SOC)
    return Terms(soc=soc, seed=seed, policy=policy, repeat=repeat, timeout=checked_timeout(timeout), **switches)


def checked(
    kernel: Function,
    reference: Function,
    examples: Sequence[Example],
    terms: Terms,
    *,
    accepts: Function | None,
    dtypes: Iterable[torch.dtype],
    views: bool,
    seconds: float,
    out: Path | None,
    language: Language,
) -> tuple[summary.KernelCheck, str]:
    """With the text of its failure, if it has one."""
    if not (isinstance(seconds, int | float) and seconds >= 0):
        raise InputError(f"seconds is a number from 0 to math.inf, not {seconds!r}")
    if not (callable(kernel) and callable(reference)):
        raise TypeError("the kernel and the reference are functions; for a result that you have, use assert_matches")
    warm_up()
    retyped = [example.in_dtype(kind) for example in examples for kind in dtypes]
    with closing(Bench(kernel, [*examples, *retyped], terms)) as bench, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about calls that the user has not written, or about the NaN of a guard
        started, search = time.monotonic(), Search(bench, Schedule(seconds, terms.timeout, terms.seed))
        forms: list[Form] = []
        try:
            for number, example in enumerate(examples, 1):
                search.run_example(number, Form.fixed(Probe(example, reference, accepts)))
            is_callable = not any(each.result.reason == "wrongly_rejected" for each in search.tried)
            forms = search.grow(bench.examples if seconds and is_callable else (), started + seconds / 3)
            search.schedule.add([Sweep(form, terms.soc, terms.seed, terms.non_finite, views) for form in forms])
            search.sweep(max(started + seconds, time.monotonic() + seconds / 2))
            smallest = search.shrunk() if search.failures else None
        except DeviceLostError:
            smallest = search.tried[-1]
    check = summary.check_of(search, forms, time.monotonic() - started)
    call = _call(bench, reference, smallest, out) if smallest else ""
    if out:
        summary.write_reports(check, search.tried, call, out, language)
        check = replace(check, text=f"{check.text}\n  report: {out / 'report.html'}")
    if smallest:
        return check, summary.failure_text(search, smallest, call, check)
    if not any(each.result.outcome == "pass" and each.result.elements for each in search.tried):
        why = next((each.result.message for each in search.tried if each.result.outcome == "skip"), "all are empty")
        raise InputError(f"no call of {bench.name} could be judged: {why}")
    if check.refused > check.passed or search.assumed:  # pytest shows nothing that a test prints if it passes
        warnings.warn(f"{bench.name} has limits that `accepts` does not state.\n{check}", stacklevel=3)
    return check, ""


def _call(bench: Bench, reference: Function, failure: Tried, out: Path | None) -> str:
    terms = bench.terms
    options = {"policy": (terms.policy, "default"), "repeat": (terms.repeat, 1), "hf32": (terms.hf32, False)}
    options["isolated"] = failure.result.reason in ("crash", "timeout"), False
    more = "".join(f", {name}={value!r}" for name, (value, usual) in options.items() if value != usual)
    names = f"{name_of(bench.kernel, 'kernel')}, {name_of(reference, 'reference')}"
    arguments = pasted(failure.trial, bench.inputs_of(failure.trial), out)
    return f"opgold.check_kernel({names}, [{arguments}], seconds=0{more})"
