"""Compare the goldens of two hosts or environments: python -m tests.hosts.same_bytes OURS THEIRS

Each case of THEIRS must have the same bytes in OURS. Only 64-bit floats that were computed may differ, and only by
rounding, since the last bit of exp and its like depends on NumPy's version and on the CPU.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

SAME, ROUNDING, DIFFERENT = "same", "differ by rounding", "DIFFERENT"
_SHARE_OF_LARGEST = 1e-12  # far below the roundoff of float32


def compared(ours, theirs):
    """For each file of a case: its role, its name and how it compares."""
    manifests = [json.loads((folder / "manifest.json").read_bytes()) for folder in (ours, theirs)]
    hashes = [[tensor.pop("hash", None) for tensor in each["tensors"]] for each in manifests]
    is_same = {**manifests[0], "checksum": None} == {**manifests[1], "checksum": None}
    yield "manifest", "manifest.json", SAME if is_same else DIFFERENT
    for tensor, one, other in zip(manifests[0]["tensors"], *hashes, strict=True) if is_same else ():
        outcome = SAME if one == other else ROUNDING if _is_rounding(tensor, ours, theirs) else DIFFERENT
        yield tensor["role"], tensor["file"], outcome


def _is_rounding(tensor, ours, theirs):
    if tensor["role"] == "input" or tensor["dtype"] not in ("float64", "complex128"):
        return False
    one, other = (np.fromfile(folder / tensor["file"], np.float64) for folder in (ours, theirs))
    # The scale of a float64 output includes the gap between two formulas, which is itself a last bit.
    share = 0.5 if tensor["role"] == "scale" else _SHARE_OF_LARGEST
    with np.errstate(all="ignore"):
        return np.allclose(one, other, 0, share * np.abs(one[np.isfinite(one)]).max(initial=0), equal_nan=True)


def main(ours, theirs):
    counts = Counter()
    for case in sorted(each.parent.relative_to(theirs) for each in theirs.glob("*/*/manifest.json")):
        for role, file, outcome in compared(ours / case, theirs / case):
            counts[role, outcome] += 1
            if outcome == DIFFERENT:
                print(f"{case}/{file} differs")
    for (role, outcome), count in sorted(counts.items()):
        print(f"{count:8} {role} files: {outcome}")
    if not counts:
        print(f"{theirs} has no goldens")
    return int(not counts or any(outcome == DIFFERENT for _, outcome in counts))


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
