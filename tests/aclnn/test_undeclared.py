"""An aclnn row of a function that no operator declares, called from its installed header."""

import shlex
import subprocess

import pytest

from tests.aclnn.helpers import run_all, verdicts
from tests.helpers import result_rows, spawn
from tests.importers.helpers import load, plugin, table, write

PROTOTYPE = """aclnnStatus aclnnScaleSumGetWorkspaceSize(const aclTensorList *terms, const aclScalar *alpha,
    const aclTensor *absentOptional, int64_t bug, aclTensor *countRef, const aclIntArray *shifts, const char *mode,
    aclTensor *out, aclTensor *spareOut, uint64_t *workspaceSize, aclOpExecutor **executor)"""
SOURCE = f"""
#include <string.h>
typedef int32_t aclnnStatus;
static int32_t kernel(const aclOpExecutor *plan, void *const data[], void *workspace)
{{
    int64_t bug = plan->numbers[0], size = size_of(plan->tensors[0]);
    float *first = data[0], *second = data[1], *out = data[3];
    for (int64_t at = bug == 1; at < size; at++)
        out[at] = (first[at] + second[at]) * load(FLOAT32, plan->scalar.bits, 0) + plan->numbers[1];
    out[size - 1] += bug == 2;
    *(int32_t *)data[2] += bug != 3;
    if (bug == 4)
        ((float *)device_memory(plan->tensors[1]->address, 4))[0] = 9;
    if (bug == 5)
        device_memory(plan->tensors[3]->address, 4)[-1] = 0;
    return OK;
}}
{PROTOTYPE}
{{
    REQUIRE(!absentOptional && !strcmp(mode, "fast"), INVALID);
    aclOpExecutor plan = {{kernel, {{terms->at[0], terms->at[1], countRef, out}}, .inputs = 2, .outputs = 2,
                          .numbers = {{bug, shifts->at[1]}}, .scalar = *alpha}};
    return finish_phase_1(plan, workspaceSize, executor);
}}
DEFINE_PHASE_2(aclnnScaleSum)
"""
PLUGIN = """
    def golden(terms, alpha, absent, bug, count, shifts, mode, out, spare, *, use_torch, **_):
        assert use_torch and absent is None and terms[0].stride() == (1, 3) and alpha.dim() == 0
        return count + 1, (terms[0] + terms[1]) * alpha + shifts[1], None
    def first(terms, alpha, absent, bug, count, *_, **__):
        count.fill_(41)
"""
DECLARATION = """__golden__ = {"aclnn": {"aclnnScaleSum": "golden"}}
__input__ = {"aclnn": {"aclnnScaleSum": "first"}}
"""


def row(bug=0, **attributes):
    return {
        "api_name": "aclnnScaleSum",
        "tensor_view_shapes": "(((3, 4), (3, 4)), None, (1,), (3, 4), (2,))",
        "tensor_dtypes": "('float32', None, 'int32', 'float32', 'float32')",
        "tensor_view_strides": "(((1, 3), None), None)",
        "scalar_dtypes": "('float32',)",
        "attributes": repr({"alpha": 0.5, "bug": bug, "shifts": [0, 3], "mode": "fast", **attributes}),
    }


@pytest.fixture
def header(cann, tmp_path, monkeypatch):
    cann.vendor(tmp_path / "vendor", SOURCE)
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    plugin(tmp_path / "plugins", PLUGIN, DECLARATION)
    return write(tmp_path / "vendor/op_api/include/aclnn_scale_sum.h", PROTOTYPE + ";")


def test_every_guard_stands_around_the_call(header, tmp_path):
    path = table(tmp_path, *map(row, range(6)), row(mode="slow"))
    ended = spawn("run", path, "--plugins", tmp_path / "plugins", "--backend", "aclnn", "--out", tmp_path / "r")
    rows = list(result_rows(tmp_path / "r").values())
    reasons = ["", "unwritten", "mismatch", "mismatch", "input_modified", "overrun", "wrongly_rejected"]
    assert [each["reason"] for each in rows] == reasons, ended.stdout
    assert (rows[0]["outcome"], rows[0]["on_device"], rows[3]["worst_expected"]) == ("pass", "False", "42")
    assert "spareOut: not compared" in rows[0]["message"]
    assert subprocess.run(shlex.split(rows[2]["rerun"]), capture_output=True, check=False).returncode == 1
    assert [each["reason"] for each in result_rows(tmp_path / "r/rerun").values()] == ["mismatch"]
    kept = tmp_path / "r" / rows[2]["files"]
    assert spawn("check", kept, kept / "countRef_out.actual.bin", kept / "out.actual.bin").returncode == 1


def test_goldens_made_without_cann_replay_without_the_plugin(header, tmp_path, monkeypatch):
    path, plugins = table(tmp_path, row(), row(2)), ["--plugins", tmp_path / "plugins"]
    with monkeypatch.context() as laptop:
        laptop.delenv("ASCEND_HOME_PATH")
        assert "give its header with --headers" in spawn("gen", path, *plugins, "--out", tmp_path / "g").stderr
        assert spawn("gen", path, *plugins, "--headers", header.parent, "--out", tmp_path / "g").returncode == 0
    spawn("run", path, "--data", tmp_path / "g", "--backend", "aclnn", "--out", tmp_path / "r")
    assert [each["outcome"] for each in result_rows(tmp_path / "r").values()] == ["pass", "fail"]


def test_a_row_that_does_not_fit_the_header_is_not_called(header, tmp_path):
    nameless = {**row(), "attributes": "{'alpha': 1, 'shifts': [0, 3], 'mode': 'fast'}"}
    path = table(tmp_path, row(), row(bug=0.5), row(mode=3), nameless)
    cases = load(path, plugins=[tmp_path / "plugins"], headers=[header.parent])
    results = run_all(cases, "aclnn")
    assert verdicts(results) == [("pass", ""), *[("error", "signature_mismatch")] * 3]
    assert "its attributes have no bug" in results[-1].message
    for backend in ("cpu", "sim"):
        assert verdicts(run_all(cases[:1], backend)) == [("skip", "no_backend")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "no_header"), (PROTOTYPE.replace("const aclScalar *alpha,", "") + ";", "signature_mismatch")],
)
def test_it_is_the_installed_header_that_counts(header, tmp_path, text, reason):
    source = write(tmp_path / "source/aclnn_scale_sum.h", header.read_text())
    header.write_text(text)
    cases = load(table(tmp_path, row()), plugins=[tmp_path / "plugins"], headers=[source.parent])
    assert verdicts(run_all(cases, "aclnn")) == [("error", reason)]
