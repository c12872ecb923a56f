"""The cases as data for the page's script, small enough for 100,000 of them."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from opgold.reports.analysis.changes import Kind
from opgold.reports.analysis.frame import CONTRACT_ONLY, ERRORS, FAILED, PASSED, TALLIES, agreeing, tally_of
from opgold.reports.records.run_info import RunInfo
from opgold.reports.writers.language.catalogue import Language
from opgold.reports.writers.page.evidence import evidence_of
from opgold.runners.result import Result

_TEXT_COLUMNS = ("op", "dtype", "expect", "reason", "change", "cann", "message")
_BLOCK = 500  # cases whose details are compressed together, and unpacked when one is opened
_INFINITE = 1e300  # JSON has no infinity
_BAD, _GOOD = (FAILED, ERRORS), (PASSED, CONTRACT_ONLY)
BY_URGENCY = (*_BAD, *(tally for tally in TALLIES if tally not in (*_BAD, *_GOOD)), *_GOOD)


def tone_of(tally: str) -> str:
    return "bad" if tally in _BAD else "" if tally in _GOOD else "warn"


def tallies_data(info: RunInfo, language: Language) -> dict[str, dict[str, str]]:
    """An outcome names its backend, so that no row can be taken for a device's."""

    def outcome(tally: str) -> str:
        label = language.sentence(agreeing(tally, 1))
        return (
            label
            if tally == CONTRACT_ONLY
            else language.text("{outcome} on {backend}", outcome=label, backend=info.backend)
        )

    return {it: {"label": language.sentence(it), "outcome": outcome(it), "tone": tone_of(it)} for it in BY_URGENCY}


def labels_data(language: Language) -> dict[str, str]:
    """For the words of the columns `change`, `cann` and `expect`."""
    _ = language.text
    changes = {kind.name.lower(): language.sentence(kind.value) for kind in Kind} if language.sentences else {}
    return changes | {"pass": _("pass"), "fail": _("fail"), "ok": _("valid call"), "reject": _("invalid call")}


def table_data(
    results: Sequence[Result], folder: Path, finding_of: Mapping[str, int], language: Language
) -> dict[str, Any]:
    columns = {name: _coded(getattr(result, name) for result in results) for name in _TEXT_COLUMNS}
    columns["message"]["values"] = list(map(language.sentence, columns["message"]["values"]))
    columns["tally"] = _coded(map(tally_of, results))
    columns["finding"] = _coded(str(finding_of.get(result.case, "")) for result in results)
    numbers = {
        "used": [_number(result.tolerance_used, 5) for result in results],
        "abs": [_number(result.max_abs_error, 3) for result in results],
        "rel": [_number(result.max_rel_error, 3) for result in results],
    }
    if any(result.on_device for result in results):
        numbers["ms"] = [_number(result.device_ms, 9) for result in results]
    blocks = (results[at : at + _BLOCK] for at in range(0, len(results), _BLOCK))
    return {
        "cases": [result.case for result in results],
        "numbers": numbers,
        "columns": columns,
        "block": _BLOCK,
        "details": [_packed([evidence_of(result, folder, language) for result in block]) for block in blocks],
    }


def _number(value: float | None, digits: int) -> float | None:
    return None if value is None else float(f"{value:.{digits}g}") if value < _INFINITE else _INFINITE


def _coded(values: Iterable[str]) -> dict[str, Any]:
    known: dict[str, int] = {}
    codes = [known.setdefault(value, len(known)) for value in values]
    return {"values": list(known), "codes": codes}


def _packed(details: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(details, separators=(",", ":")).encode())).decode()
