"""Kernel rows, and the cases that grow from them, through the function that is generated from their definition."""

from tests.aclnn.helpers import run_all
from tests.importers.folders import gate, grown
from tests.importers.helpers import load, write

PROTOTYPE = """aclnnStatus aclnnMineGetWorkspaceSize(const aclTensor *x, double scale, const aclTensor *out,
    uint64_t *workspaceSize, aclOpExecutor **executor)"""
SOURCE = f"""
typedef int32_t aclnnStatus;
static int32_t kernel(const aclOpExecutor *plan, void *const data[], void *workspace)
{{
    int64_t half = plan->numbers[0];
    float *x = data[0], *out = data[1];
    for (int64_t at = 0; at < size_of(plan->tensors[1]); at++)
        out[at] = x[at / half * half + at] * x[at / half * half + at + half] * (plan->numbers[1] / 16.0f)
            + (half > 200);
    return OK;
}}
{PROTOTYPE}
{{
    int64_t half = out->dims[1];
    REQUIRE(half <= 32 || half > 200, INVALID);
    aclOpExecutor plan = {{kernel, {{x, out}}, .inputs = 1, .outputs = 1, .numbers = {{half, scale * 16}}}};
    return finish_phase_1(plan, workspaceSize, executor);
}}
DEFINE_PHASE_2(aclnnMine)
"""


def with_page(folder):
    write(folder / "docs/aclnnMine.md", f"```\n{PROTOTYPE}\n```")
    return folder


def test_a_grown_case_passes_is_refused_or_fails(cann, tmp_path, monkeypatch):
    cases = grown(with_page(gate(tmp_path)), 3000, keyword="edge- and float32")
    widths = (range(1, 33), range(33, 201), range(201, 900))
    chosen = [next(case for case in cases if case.outputs["y"].shape[1] in each) for each in widths]
    assert {each.reason for each in run_all(chosen, "aclnn")} == {"api_not_installed"}
    cann.vendor(tmp_path / "vendor", SOURCE)
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    write(tmp_path / "vendor/op_api/include/aclnn_mine.h", PROTOTYPE + ";")
    assert [(each.outcome, each.reason) for each in run_all(chosen, "aclnn")] == [
        ("pass", ""),
        ("skip", "refused"),
        ("fail", "mismatch"),
    ]


def test_a_function_that_is_written_by_hand_may_mean_something_else(cann, tmp_path):
    folder = with_page(gate(tmp_path))
    write(folder / "op_api/aclnn_mine.cpp", "")
    assert {each.reason for each in run_all(load(folder, plugins=[folder]), "aclnn")} == {"no_backend"}
