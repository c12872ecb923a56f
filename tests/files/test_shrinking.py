import shutil

import numpy as np
import pytest
import torch

from opgold import load_cases
from opgold.golden.expected import generate_inputs
from tests.helpers import shaped, spawn

KERNELS = """
import torch

def drops_outliers(self, dim):
    return torch.where(self.abs() > 100, 0, self).float().sum(dim).to(self.dtype)

def drops_outliers_of_long_rows(self, dim):
    return drops_outliers(self, dim) if self.shape[1] > 128 else self.float().sum(dim).to(self.dtype)

def clamps(self, index, dim):
    return self.index_select(dim, index).clamp(max=100)

def clamps_gradients(grad, indices, num_weights):
    rows = grad.clamp(max=100).reshape(-1, grad.shape[-1])
    return torch.zeros(num_weights, grad.shape[-1]).index_add(0, indices.reshape(-1), rows)
"""


@pytest.fixture
def shrunk(suite, tmp_path):
    """The result's inputs and its files, once it has been moved away from all else and has failed there."""

    def call(path, kernel):
        flags = ["--backend", "torch", "--kernel", f"{suite(KERNELS, 'kernels.py')}:{kernel}"]
        ending = spawn("shrink", path, *flags, "--out", tmp_path / "new/小 case.yaml")
        assert (ending.returncode, ending.stderr) == (0, "")
        for file in (*tmp_path.glob("*.npy"), *tmp_path.glob("*.pt")):
            file.unlink()
        moved = shutil.move(tmp_path / "new", tmp_path / "moved")
        assert spawn("run", moved, *flags, "--out", tmp_path / "out").returncode == 1
        return generate_inputs(load_cases(moved)[0]), sorted(file.suffix for file in moved.iterdir())

    return call


@pytest.fixture
def x():
    data = np.random.default_rng(0).standard_normal((70, 900)).astype(np.float32)
    data[41, 613] = 512
    return data


def test_it_finds_the_one_element_in_the_middle(shrunk, write, tmp_path, x):
    np.save(tmp_path / "x.npy", x)
    inputs, files = shrunk(write("sum", self={"file": "x.npy", "strides": [1, 70]}, dim=[1]), "drops_outliers")
    assert (inputs["self"].data.ravel().tolist(), files) == ([512], [".yaml"])


def test_a_slice_too_long_for_yaml_is_saved_beside_it(shrunk, write, tmp_path, x):
    torch.save({"x": (saved := torch.from_numpy(x).bfloat16())}, tmp_path / "x.pt")
    inputs, files = shrunk(write("sum", self={"file": "x.pt"}, dim=[1]), "drops_outliers_of_long_rows")
    [row] = inputs["self"].wide().tolist()
    start = 613 - row.index(512)
    assert (row, files) == (saved[41, start : start + 129].tolist(), [".npy", ".yaml"])


def test_indices_follow_the_rows_that_they_name(shrunk, write, tmp_path, x):
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "i.npy", np.random.default_rng(0).permutation(70))
    inputs, _ = shrunk(write("index_select", self={"file": "x.npy"}, index={"file": "i.npy"}, dim=0), "clamps")
    assert [tensor.data.ravel().tolist() for tensor in inputs.values()] == [[512], [0]]


def test_indices_that_the_contract_reads_are_cut_with_their_rows(shrunk, write, tmp_path, x):
    np.save(tmp_path / "x.npy", x.reshape(7, 10, 900))
    np.save(tmp_path / "i.npy", np.arange(70).reshape(7, 10) % 9)
    suite = write("embedding_backward", grad={"file": "x.npy"}, indices={"file": "i.npy"}, num_weights=9)
    inputs, _ = shrunk(suite, "clamps_gradients")
    assert inputs["grad"].data.ravel().tolist() == [512]


def test_counts_from_a_file_are_lowered(opgold, write, tmp_path):
    np.save(tmp_path / "repeats.npy", repeats := np.int32([2, 3, 0, 1] * 30))
    suite = write(
        "repeat_interleave_grad",
        y_grad=shaped("float32", int(repeats.sum()), 9),
        repeats={"file": "repeats.npy"},
        axis=0,
    )
    flags = ["--backend", "sim", "--fault", "zero_repeats_inner_axis", "--out", tmp_path / "small.yaml"]
    assert opgold("shrink", suite, *flags).returncode == 0
    assert sorted(load_cases(tmp_path / "small.yaml")[0].inputs["repeats"].integers()) == [0, 1]
