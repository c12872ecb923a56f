import pytest

from opgold.runners.sim.build import SOURCES

HEADER = """
/* 版权 aclnnStatus aclnnConstantPadNd(int old); */
#define OLD aclnnStatus aclnnConstantPadNd( \\
    int older);
extern "C" {
// see http://example.invalid/*
__attribute__((visibility("default")))
aclnnStatus aclnnConstantPadNdGetWorkspaceSize(const aclTensor* self, aclIntArray const *pad, // 填充
    const aclScalar * value, aclTensor *out, uint64_t* workspaceSize, aclOpExecutor** opExecutor);
ACLNN_API aclnnStatus aclnnConstantPadNd(void*, const uint64_t size, aclOpExecutor* executor, const aclrtStream s);
}
"""


@pytest.fixture
def doctor(opgold, tmp_path):
    def run(text, place="op_api", encoding="utf-8"):
        (tmp_path / place).mkdir(parents=True, exist_ok=True)
        (tmp_path / place / "aclnn_pad.h").write_bytes(text.encode(encoding))
        return opgold("doctor", "--headers", tmp_path)

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_matching_headers_need_no_device(doctor, encoding, newline):
    ending = doctor(HEADER.replace("\n", newline), encoding=encoding)
    assert (ending.returncode, "1 match, 0 differ" in ending.stdout) == (0, True), ending.stdout
    assert "no header aclnnRepeatInterleaveGrad: generated at build time" in ending.stdout


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        (
            "const aclScalar * value",
            "double value",
            "takes double as parameter 3 (value), but opgold passes aclScalar*",
        ),
        ("aclTensor *out,", "aclTensor *out, bool more,", "has 7 parameters"),
        ("const aclScalar * value, ", "", "has 5 parameters"),
        ("aclTensor *out", "aclTensor **out", "takes aclTensor** as parameter 4"),
        ("aclOpExecutor** op", "aclOpExecutor* op", "takes aclOpExecutor* as parameter 6"),
        ("const uint64_t size", "uint32_t size", "aclnnConstantPadNd takes uint32_t as parameter 2"),
        ("ACLNN_API aclnnStatus", "void", "returns void"),
        ("aclTensor* self", "aclTensor* out", "takes out as parameter 1, but opgold passes it as 4"),
        ("NdGetWorkspaceSize", "NdV2GetWorkspaceSize", "is declared, but no aclnnConstantPadNdGetWorkspaceSize"),
    ],
)
def test_a_mismatch(doctor, old, new, text):
    ending = doctor(HEADER.replace(old, new))
    assert (ending.returncode, text in ending.stdout) == (1, True), ending.stdout


def test_a_renamed_parameter_is_no_mismatch(doctor):
    assert doctor(HEADER.replace("* self", "* input")).returncode == 0


def test_every_copy_counts_except_under_experimental(doctor, opgold, tmp_path):
    wrong = HEADER.replace("aclScalar", "aclTensor")
    assert [doctor(HEADER).returncode, doctor(wrong, "experimental/mine").returncode] == [0, 0]
    assert opgold("doctor", "--headers", tmp_path / "experimental/mine").returncode == 1  # asked for by name
    assert doctor(wrong, "other").returncode == 1


def test_a_folder_without_headers_is_not_clean(opgold, tmp_path):
    assert [opgold("doctor", "--headers", folder).returncode for folder in (tmp_path, tmp_path / "gone")] == [2, 2]


def test_without_cann(opgold):
    ending = opgold("doctor")
    assert (ending.returncode, "ASCEND_HOME_PATH is not set" in ending.stdout, "set_env.sh" in ending.stdout) == (
        2,
        1,
        1,
    )


def test_which_operators_can_run(cann, opgold, tmp_path, monkeypatch):
    def report():
        ending = opgold("doctor")
        return ending.returncode, " ".join(ending.stdout.split())

    status, text = report()
    assert (status, "version 9.1.0" in text, text.count("can run"), "skipped arg_max_grad" in text) == (
        0,
        True,
        5,
        True,
    )

    cann.vendor(tmp_path / "vendor", SOURCES / "kernels/arg_max_grad.c")
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", f"{tmp_path}/typo:{tmp_path}/vendor")
    (cann.home / "lib64/libopapi_nn.so").write_text("damaged")
    status, text = report()
    assert status == 1
    assert all(part in text for part in ("can run arg_max_grad", "CANNOT conv2d", "BROKEN", f"absent {tmp_path}/typo"))

    monkeypatch.delenv("ASCEND_OPP_PATH")
    (cann.home / "lib64/libopapi_nn.so").unlink()
    assert "MISSING ASCEND_OPP_PATH" in report()[1]
