"""The files that are kept of a failed case: a stored case, and what the backend made of it."""

from opgold.golden.expected import CaseData
from opgold.golden.spec.case import Case
from opgold.golden.store.manifest import MANIFEST
from opgold.golden.store.writing import write_tensors
from opgold.golden.tensor.storage import in_file
from opgold.runners.observation import Observation
from opgold.system.limits import LOG

_ACTUAL_SUFFIXES = (".actual.bin", ".actual-2.bin")  # the second is of the first call that gave other bits


def evidence_files(case: Case, data: CaseData, seen: Observation, most_bytes: int) -> dict[str, bytes]:
    """By name, the manifest first. None at all if they are too large."""
    files: dict[str, memoryview] = {}
    manifest = write_tensors(case, data, files.__setitem__)
    for suffix, outputs in zip(_ACTUAL_SUFFIXES, seen.runs.distinct, strict=False):
        stored = {name: in_file(case.outputs.get(name, each.spec), each) for name, each in outputs.items()}
        files |= {name + suffix: tensor.device_bytes().data for name, tensor in stored.items()}
    files |= {LOG: memoryview(seen.log)} if seen.log else {}
    if sum(raw.nbytes for raw in files.values()) > most_bytes:
        return {}
    return {MANIFEST: manifest.text().encode(), **{name: raw.tobytes() for name, raw in files.items()}}
