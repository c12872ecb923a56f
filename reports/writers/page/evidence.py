"""All that the page shows of one opened case."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

from opgold.golden.compare.verdict import ERROR_FIGURES, Worst
from opgold.golden.spec.call_text import SEPARATOR, attributes_text, tensors_text
from opgold.golden.store.manifest import MANIFEST
from opgold.reports.analysis.speed import figures
from opgold.reports.writers.language.catalogue import Language
from opgold.runners.result import OutputResult, Result


def figure(value: float) -> str:
    return f"{value:.3g}"


def evidence_of(result: Result, folder: Path, language: Language) -> dict[str, Any]:
    inputs, attributes = _call(result, folder)
    evidence = {
        "rerun": result.rerun,
        "inputs": inputs and inputs.split(SEPARATOR),
        "attributes": attributes and attributes.split(SEPARATOR),
        "facts": _facts(result, language),
        "files": result.files and [result.files, quote(result.files)],
        "lost": result.outcome == "fail" and not result.files,
        "outputs": [_output(output, language) for output in result.outputs],
    }
    return {name: value for name, value in evidence.items() if value}


def known_text(result: Result, language: Language) -> str:
    """The reason in a user's file stays as it was written."""
    return result.known if result.outcome == "xfail" and not result.defect else language.sentence(result.known)


def _call(result: Result, folder: Path) -> tuple[str, str]:
    """A record of release 0.1.0 lacks it, but the manifest of a kept failure has it."""
    if result.files and not result.inputs:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            manifest = json.loads((folder / result.files / MANIFEST).read_bytes())
            inputs = (each for each in manifest["tensors"] if each["role"] == "input")
            return tensors_text(inputs), attributes_text(manifest["attrs"])
    return result.inputs, result.attributes


def _facts(result: Result, language: Language) -> dict[str, str]:
    _, say = language.text, language.sentence
    facts = {
        _("Upstream defect") if result.defect else _("Known failure"): known_text(result, language),
        _("Broken rules"): result.rules,
        _("Function"): result.api if result.library else "",
        _("Library"): result.library,
        _("Status"): f"{result.status} ({result.step})" if result.status and result.step else str(result.status or ""),
        _("Host"): result.host,
        _("Previous case"): result.after if result.outcome != "pass" else "",
        _("Not timed"): say(result.untimed),
    }
    if result.on_device:
        device = "" if result.device is None else str(result.device)
        facts |= {_("Chip"): result.chip, "CANN": result.cann_version, _("Device"): device}
    if result.measurements:
        facts[_("Time, by the {clock}", clock=say(result.clock))] = say(figures.in_words(result))
    return {name: text for name, text in facts.items() if text}


def _output(output: OutputResult, language: Language) -> dict[str, Any]:
    undetected = output.max_undetected_error
    return {
        "name": f"{output.output}: {output.dtype}{list(output.shape)}" + (" (HF32)" if output.hf32 else ""),
        "shape": output.shape,
        "counts": [output.bad, output.elements, output.unjudged],
        "errors": [figure(getattr(output, name)) for name in ERROR_FIGURES],
        "verdicts": [language.sentence(output.budget), output.verdict, output.cann],
        "undetected": figure(undetected) if undetected else "",
        "picture": output.picture and asdict(output.picture),
        "worst": list(map(_worst, output.worst)),
    }


def _worst(worst: Worst) -> list[str]:
    allowed = "" if worst.allowed is None else figure(worst.allowed)
    return [str(list(worst.index)), worst.actual, worst.expected, figure(worst.error), allowed]
