import json
import shutil

import numpy as np
import pytest

from tests.hosts.same_bytes import main


@pytest.mark.parametrize(
    ("case", "file", "bits", "status"),
    [
        ("exp/base", "out.reference.bin", 1, 0),
        ("exp/dtype-float64", "out.bin", 1, 0),
        ("exp/dtype-float64", "out.bin", 2**28, 1),
        ("exp/dtype-float64", "self.bin", 1, 1),
        ("exp/base", "out.bin", 1, 1),
    ],
)
def test_only_the_last_bits_of_a_computed_float64_may_differ(opgold, tmp_path, case, file, bits, status):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    assert opgold("gen", "--case", case, "--out", ours, "-j1").returncode == 0
    assert main(ours, theirs) == 1
    shutil.copytree(ours, theirs)
    assert main(ours, theirs) == 0
    words = np.fromfile(theirs / case / file, np.uint32)
    words[0] ^= bits
    words.tofile(theirs / case / file)
    manifest = json.loads((path := theirs / case / "manifest.json").read_text())
    next(each for each in manifest["tensors"] if each["file"] == file)["hash"] = "other"
    path.write_text(json.dumps(manifest))
    assert main(ours, theirs) == status
