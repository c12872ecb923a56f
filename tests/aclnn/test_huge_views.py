"""Views with a storage of many GiB, of which the host holds a few pages."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import yaml
from hypothesis import given as for_all
from hypothesis import strategies as st

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.tensor.dtypes import DTYPES
from opgold.golden.tensor.fills import AnyBits
from opgold.golden.tensor.tensors import TensorSpec
from opgold.runners.memory import GUARD, damage
from opgold.runners.memory.buffers import Buffer
from opgold.runners.memory.images import Image
from opgold.runners.sim.backend import SimulatedBackend
from opgold.runners.sim.build import built_library
from tests.aclnn.helpers import run_all, run_one, verdicts
from tests.helpers import explicit, given, load, shaped
from tests.test_shrink_and_repro import PLANTER

# Each with whether it gives an element of a tensor another place.
CUTS = {
    "stride_in_uint32": lambda spec: max(spec.layout.strides) >= 2**32,
    "offset_in_uint32": lambda spec: spec.layout.places().max() >= 2**32,
    "offset_in_int32": lambda spec: spec.layout.places().max() >= 2**31,
    "byte_offset_in_uint32": lambda spec: spec.layout.places().max() * spec.dtype.storage.itemsize >= 2**32,
}
SUITES = {
    "in C": "op: circular_pad_grad\nbase: {dtype: float16, shape: [2, 3, 5, 7], padding: [1, 2, 3, 1]}",
    "with an index": "op: gather\nbase: {dtype: float32, shape: [3, 7, 5], dim: 1}\nvary: {dtype: [int8]}",
}
FAR = {"strides": [2**32 + 512, 1]}
KERNELS = """
import torch

def cut(tensor):
    strides = [each % 2**32 for each in tensor.stride()]
    return tensor.as_strided(tensor.shape, strides, tensor.storage_offset())

def right(self, out): out.copy_(self.exp())
def reads_cut(self, out): out.copy_(cut(self).exp())
def writes_cut(self, out): cut(out).copy_(self.exp())
def keeps_strides(self): return torch.empty_strided(self.shape, (2**26, 1)).copy_(self.exp())
def forgets_a_row(self):
    out = torch.empty_strided(self.shape, (2**26, 1))
    out[0] = self[0].exp()
    return out
def has_no_room(self): raise RuntimeError("NPU out of memory. Tried to allocate 16.00 GiB")
"""


def views_of(text, tier, strategy):
    cases = load(f"{text}\nnightly: [view]", tier=tier)
    return [case for case in cases if case.name.startswith(strategy) and case.expect == "ok"]


@pytest.mark.parametrize("suite", SUITES)
def test_huge_views_pass_in_little_memory(suite):
    cases = views_of(SUITES[suite], "huge", "huge-view-")
    assert len(cases) > 20
    assert set(verdicts(run_all(cases))) == {("pass", "")}
    assert max(SimulatedBackend().memory_for(case) for case in cases) < 2**26


@pytest.mark.parametrize(
    ("suite", "fault"), [*(("in C", each) for each in CUTS), ("with an index", "offset_in_uint32")]
)
@pytest.mark.slow
def test_exactly_the_huge_views_that_a_cut_moves_fail_and_no_nightly_view_does(suite, fault):
    cases = views_of(SUITES[suite], "huge", "huge-view-")
    unread = {each.name for each in cases[0].operator.inputs if each.shape_only}
    cases = [case for case in cases if not any(case.inputs[name].is_view for name in unread)]
    moved = [any(map(CUTS[fault], (case.inputs | case.outputs).values())) for case in cases]
    assert any(moved)
    assert [each.outcome for each in run_all(cases, faults=[fault])] == ["fail" if each else "pass" for each in moved]
    assert set(verdicts(run_all(views_of(SUITES[suite], "nightly", "view-"), faults=[fault]))) == {("pass", "")}


def test_no_view_has_its_far_elements_where_the_operator_does_not_read():
    """Of two columns, these windows take only the first."""
    text = "op: avg_pool\nbase: {dtype: float32, shape: [2, 3, 4, 2], kernel_size: [2, 1], stride: [1, 3]}"
    cases = [
        case for case in views_of(text, "huge", "huge-view-self_") if CUTS["offset_in_uint32"](case.inputs["self"])
    ]
    assert {each.outcome for each in run_all(cases, faults=["offset_in_uint32"])} == {"fail"}


def test_a_cut_write_is_placed_in_the_storage():
    case = explicit("exp", self=shaped("float32", 2, 3), out={"strides": [2**32 + 2**20, 1]})
    result = run_one(case, faults=["stride_in_uint32"])
    assert f"overwritten at offsets {2**22} to {2**22 + 11} of its storage" in result.message


def test_a_device_with_too_little_memory_blames_no_kernel():
    far, near = (explicit("exp", self=shaped("float32", 2, 3, **view)) for view in (FAR, {}))
    results = run_all([near, far, near], faults=["little_memory"])
    assert verdicts(results) == [("pass", ""), ("error", "out_of_memory"), ("pass", "")]
    assert "out of memory for the 16.0 GiB of the tensors, so no kernel was run" in results[1].message


@pytest.mark.parametrize(
    ("kernel", "verdict"),
    [
        ("right", ("pass", "")),
        ("reads_cut", ("fail", "overread")),
        ("writes_cut", ("fail", "overrun")),
        ("keeps_strides", ("pass", "")),
        ("forgets_a_row", ("fail", "unwritten")),
        ("has_no_room", ("error", "out_of_memory")),
    ],
)
@pytest.mark.slow
def test_a_function_gets_the_real_strides(kernel, verdict, tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    case = explicit("exp", self=shaped("float32", 2, 5, **FAR), out=FAR)
    assert verdicts(run_all([case], "torch", kernel=f"{tmp_path / 'kernels.py'}:{kernel}")) == [verdict]


@st.composite
def far_views(draw_from):
    dtype, shape = draw_from(st.sampled_from(DTYPES)), draw_from(st.lists(st.integers(1, 3), max_size=3))
    strides, step = [0] * len(shape), 1
    for axis in draw_from(st.permutations(range(len(shape)))):
        strides[axis] = step + draw_from(st.sampled_from([0, 1, 700, 2**31 + 1, 2**32]))
        step = strides[axis] * shape[axis]
    spec = TensorSpec(dtype, tuple(shape), AnyBits(), strides=tuple(strides), offset=2**28 + 2)
    return replace(spec, storage_shape=(spec.layout.storage_size // 2 * 2 + draw_from(st.sampled_from([2, 2**20])),))


@for_all(far_views(), st.data())
def test_any_changed_bit_of_the_pages_is_an_element_or_an_overrun(spec, data):
    content = generate_tensor(spec, 0, "case", "x")
    buffer = Buffer("x", spec, "input", content)
    before = buffer.image(0, 0)
    image = np.frombuffer(before.whole(), np.uint8)
    assert buffer.elements(before.storage).tobytes() == content.data.tobytes()

    offsets = np.concatenate([np.arange(*span) for span in buffer.spans]) - GUARD  # of each byte of the image
    assert (offsets.size, offsets[-1]) == (image.size, buffer.size + GUARD - 1)
    places = {spec.offset + int(np.dot(index, spec.strides)) for index in np.ndindex(spec.shape)}
    assert np.isin([place % 2**32 * spec.dtype.bits // 8 for place in places], offsets).all()
    own = np.searchsorted(offsets, [place * spec.dtype.bits // 8 for place in sorted(places)]).tolist()
    at, bit = data.draw(st.integers(0, image.size - 1) | st.sampled_from(own)), data.draw(st.integers(0, 7))
    image[at] ^= 1 << bit
    in_element = (8 * int(offsets[at]) + bit) // spec.dtype.bits in places
    assert bool(damage.modification(buffer, before, Image.of(image.tobytes()))) == in_element
    assert len(list(damage.overruns(buffer, before, Image.of(image.tobytes()), "ascend950"))) == (not in_element)


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_the_repro_of_a_huge_view_shows_a_cut(opgold, suite, tmp_path):
    x, y = shaped("int16", 2, 4, offset=2**31 + 3), {"strides": [2**32 + 1024, 1]}
    call = {"x": x, "paddings": given("int32", [0, 0, 2, 1]), "y": y}
    file = suite(yaml.safe_dump({"op": "pad_v2", "cases": {"far": call}}))
    folder = tmp_path / "repro"
    assert opgold("repro", "pad_v2/far", file, "--out", folder).returncode == 0
    (folder / "planter.cpp").write_text(PLANTER)
    compiler = ["g++", "-std=c++17", "-Wall", "-Werror", "repro.cpp", "planter.cpp", built_library(), "-o", "repro"]
    subprocess.run(compiler, cwd=folder, check=True)
    for fault, text in {"": "As expected", "stride_in_uint32": "byte 2048 was overwritten"}.items():
        ending = subprocess.run(
            ["./repro"], cwd=folder, env={"FAULT": fault}, capture_output=True, text=True, check=False
        )
        assert (ending.returncode, text in ending.stdout) == (int(bool(fault)), True), ending.stdout
