"""`check_kernel`, on kernels in torch and in Triton."""

import ctypes
import itertools
import os
import re
import subprocess
import sys
import time

import pytest
import torch

import opgold
from opgold.session.kernels import search
from tests.helpers import ROOT
from tests.kernels.corpus import FAMILIES, attention, randn, rms_norm

LONG = 240  # seconds, for a search that ends at its first failure


@pytest.fixture(autouse=True)
def _seeded_and_brief(monkeypatch, tmp_path):
    torch.manual_seed(0)
    monkeypatch.setattr(search, "_AFTER_A_FAILURE", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def failure_of(kernel, reference, *example, **options):
    with pytest.raises(AssertionError) as caught:
        opgold.check_kernel(kernel, reference, [example], **{"seconds": LONG, **options})
    return str(caught.value)


def assert_repeats(text, kernel, reference):
    call = re.search(r"(?s)opgold\.check_kernel\((\w+), (\w+),.*seconds=0.*?\)\n", text)
    with pytest.raises(AssertionError, match=re.search(r"is wrong \((\w+)", text)[1]):
        exec(call[0], {"opgold": opgold, "torch": torch, call[2]: reference, call[1]: kernel})


def twice(x):
    return x * 2


def beyond(x, count):
    return x.as_strided([x.numel() + count], [1])


@pytest.mark.parametrize(("name", "bug"), [(name, bug) for name, each in FAMILIES.items() for bug in each.wrong])
@pytest.mark.slow
def test_a_narrow_bug_is_found_and_its_call_repeats_it(name, bug):
    family = FAMILIES[name]
    kernel, reference = family.wrong[bug], lambda *args: family.reference(*args)
    assert_repeats(failure_of(kernel, family.reference, *family.example(torch.float16)), kernel, reference)


RIGHT = [(name, form) for name, each in FAMILIES.items() for form in each.right]


@pytest.mark.parametrize(("name", "form"), RIGHT)
@pytest.mark.slow
def test_a_correct_form_passes(name, form):
    family = FAMILIES[name]
    examples, dtypes = [family.example(torch.float32)], [torch.float16, torch.bfloat16]
    assert opgold.check_kernel(family.right[form], family.reference, examples, dtypes=dtypes, seconds=3).passed > 3


def test_a_failure_is_shrunk_to_its_trigger():
    text = failure_of(lambda x: x * (2 + (x.shape[1] > 1000)), twice, randn(8, 64))
    assert "for x float32[1, 1001]" in text
    assert "trigger: x.shape[1] = 1001; it passes with 1000" in text
    assert "torch.load" not in text
    assert "not a device result" in text


def zeroes_its_input(x):
    return (x * 2, x.zero_())[0]


def writes_past_its_output(x):
    out = torch.empty_like(x)
    beyond(out, 1).fill_(1)
    return out.copy_(x * 2)


def adds_to_what_it_has_not_written(x):
    return (torch.empty_like(x) + x * 2).double().float()


FAULTS = {
    "input_modified": zeroes_its_input,
    "overrun": writes_past_its_output,
    "unwritten": adds_to_what_it_has_not_written,
    "overread": lambda x: x * 2 + 0 * beyond(x, 1).sum(),
    "wrongly_rejected": lambda x: x.view(7),
    "mismatch": lambda x: (x * 2, x),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_the_checks_around_a_call(reason):
    assert f"({reason})" in failure_of(FAULTS[reason], twice, randn(4, 8), seconds=0)


@pytest.mark.parametrize("dtype", [torch.int8, torch.uint8, torch.int32, torch.int64, torch.float16], ids=str)
@pytest.mark.parametrize("reduce", [torch.sum, torch.amin, lambda x: x.float().nan_to_num(0).amax().to(x.dtype)])
def test_a_read_past_the_end_changes_the_result(dtype, reduce):
    x = torch.tensor([1, 5, 3], dtype=dtype)
    assert "(overread)" in failure_of(lambda x: reduce(beyond(x, 1)), lambda x: reduce(x), x, seconds=0)


def test_other_bits_fail_only_where_repeats_are_asked_for():
    turns = itertools.count()

    def unsteady(x):
        return (x * 3).nextafter(x * 3 + (next(turns) % 5 == 1))

    opgold.check_kernel(unsteady, lambda x: x * 3, [(randn(9),)], seconds=0)
    assert "(nondeterministic)" in failure_of(unsteady, lambda x: x * 3, randn(9), seconds=0, repeat=5)


def test_a_kernel_that_takes_a_call_only_once_has_not_refused_it():
    seen = set()

    def once(x):
        assert len(x) == 4 or len(x) not in seen
        seen.add(len(x))
        return x * 2

    assert "(nondeterministic)" in failure_of(once, twice, randn(4))


def test_what_the_reference_writes_the_kernel_must_write():
    def update(cache, x):
        cache += x

    opgold.check_kernel(lambda cache, x: cache.copy_(x + cache), update, [(randn(5), randn(5))], seconds=1)
    assert "cache_afterwards" in failure_of(lambda cache, x: cache + x, update, randn(5), randn(5), seconds=0)


def test_views_non_finite_data_and_dtypes_are_options():
    def ignores_strides(x):
        return x.as_strided(x.shape, torch.empty(x.shape).stride()) * 2

    bugs = [
        (ignores_strides, {"views": True}, "view of x"),
        (lambda x: x.nan_to_num(0, torch.inf, -torch.inf) * 2, {"non_finite": True}, "NaN"),
        (lambda x: x * (2 + (x.dtype == torch.bfloat16)), {"dtypes": [torch.bfloat16]}, "bfloat16"),
    ]
    for kernel, option, named in bugs:
        opgold.check_kernel(kernel, twice, [(randn(4, 8),)], seconds=2)
        text = failure_of(kernel, twice, randn(4, 8), **option)
        assert named in text
        assert_repeats(text, kernel, twice)


def test_the_layout_of_an_example_is_kept():
    def wants_columns(x):
        return x * (2 if x.T.is_contiguous() else 3)

    assert opgold.check_kernel(wants_columns, twice, [(randn(8, 4).T,)], seconds=4).passed > 3


def test_refusals_are_counted_and_shown_and_do_not_hide_a_bug(capsys):
    def aligned(x, most_rows=2**30):
        assert x.shape[1] % 32 == 0, "not aligned"
        return x * (2 + (len(x) > most_rows))

    check = opgold.check_kernel(aligned, twice, [(randn(4, 64),)], seconds=6)
    assert f"{check.refused} refused, such as" in capsys.readouterr().out
    assert "AssertionError: not aligned" in str(check)
    assert (check.results.reason == "refused").sum() == check.refused > 0
    assert "x float32[4097, 32]" in failure_of(lambda x: aligned(x, 4096), twice, randn(4, 64))


def test_a_predicate_keeps_calls_from_the_kernel():
    def narrow(x):
        return x * (2 + (x.shape[1] > 64))

    assert opgold.check_kernel(narrow, twice, [(randn(4, 64),)], accepts=lambda x: x.shape[1] <= 64, seconds=6).invalid


def test_lengths_that_a_kernel_silently_takes_for_equal_stay_equal_with_a_warning():
    def one_width(q, k, v):
        return attention(q, k, v)[..., : q.shape[-1]]

    with pytest.warns(UserWarning, match=r"kept equal: .*v.shape\[3\]"):
        opgold.check_kernel(one_width, attention, [tuple(randn(3, 2, 3, 5, 8))], seconds=2)


@pytest.mark.parametrize(
    ("reason", "fault"), [("crash", lambda: ctypes.string_at(0)), ("timeout", lambda: time.sleep(99))]
)
def test_a_kernel_that_takes_pointers_runs_in_a_fork(reason, fault):
    def raw(x):
        if x.data_ptr() and x.shape == (1,):
            fault()
        return x * 2

    assert f"({reason}) for x float32[1]" in failure_of(raw, twice, randn(4), timeout=2)


def test_the_usual_reports(tmp_path):
    def wrong(x, weight, eps):
        return rms_norm(x, weight, eps * 2)

    failure_of(wrong, rms_norm, randn(4, 8), randn(8), 1e-6, out=tmp_path / "run")
    results = opgold.load_results(tmp_path / "run")
    *_, smallest = results[results.outcome == "fail"].itertuples()
    assert_repeats(f"is wrong (mismatch) {smallest.rerun}\n", wrong, rms_norm)
    assert not results.on_device.any()
    assert opgold.load_golden(tmp_path / "run" / smallest.files).inputs.keys() == {"x", "weight"}
    assert "wrong on cpu (no accelerator): not a device result" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize(
    ("changed", "error", "named"),
    [
        ({"reference": torch.lgamma}, ValueError, "lgamma"),
        ({"reference": lambda x: x.view(7)}, ValueError, "example 1 cannot be judged"),
        ({"reference": lambda x: torch.empty_like(x)}, ValueError, "could be judged"),
        ({"accepts": lambda x: False}, ValueError, "accepts"),
        ({"examples": []}, ValueError, "no example"),
        ({"examples": [torch.ones(3)]}, TypeError, "tuples"),
        ({"examples": [(3,)]}, ValueError, "no torch tensor"),
        ({"dtypes": "float16"}, ValueError, "torch.bfloat16"),
        ({"seconds": -1}, ValueError, "seconds"),
        ({"policy": "dual-l0"}, ValueError, "peer"),
    ],
)
def test_what_cannot_be_judged_is_no_assertion(changed, error, named):
    with pytest.raises(error, match=named):
        opgold.check_kernel(**{"kernel": twice, "reference": twice, "examples": [(randn(4),)], "seconds": 0, **changed})


def run_python(*words):
    environment = {**os.environ, "TRITON_INTERPRET": "1"}
    return subprocess.run([sys.executable, *words], cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("kernel", "seconds", "said"),
    [
        ("right", 3, "passed"),
        ("unmasked_load", LONG, "x: memory outside of it is read"),
        ("unmasked_store", LONG, "from torch.empty_like: "),
        ("one_block", LONG, "(unwritten)"),
    ],
)
@pytest.mark.skipif(torch.__version__ < "2.2", reason="no Triton for this torch has the interpreter")
def test_triton_in_its_interpreter(kernel, seconds, said):
    ended = run_python("-m", "tests.kernels.triton_softmax", kernel, str(seconds))
    assert said in ended.stdout + ended.stderr
    assert ended.returncode == (kernel != "right")
