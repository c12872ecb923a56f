import sys

import pytest

from opgold.cli.bundle import children, writing
from opgold.cli.bundle.privacy import anonymous, without_values

SECRET = "s3cr3t-of-the-site"
# It prints an element and a secret, and then refuses a float16 call with an element in its message, or writes nothing.
TALKATIVE = """
#include <stdio.h>
#include <stdlib.h>
int32_t aclnnConstantPadNdGetWorkspaceSize(aclTensor *x, void *pad, void *value, void *y, uint64_t *size, void *it)
{
    printf("x[0] is 1234.5678\\n");
    fflush(stdout);
    if (x->dtype == FLOAT16)
        return refuse(INVALID, "EZ1001 the value -1234.5678 is too small");
    if (x->dtype == INT8)
        abort();
    return finish_phase_1((aclOpExecutor){0}, size, it);
}
DEFINE_PHASE_2(aclnnConstantPadNd)
"""
CRASHING = """
#include <stdio.h>
#include <stdlib.h>
int32_t aclInit(const char *config) { fprintf(stderr, "with %s\\n", getenv("ASCEND_TOKEN")); abort(); }
"""


@pytest.fixture
def bundle(opgold, tmp_path, monkeypatch):
    monkeypatch.setenv("ASCEND_TOKEN", SECRET)
    monkeypatch.chdir(tmp_path)

    def make(*words):
        ending = opgold("doctor", "--bundle", *words)
        text = (tmp_path / writing.DEFAULT_FILE).read_text()
        assert (ending.returncode, SECRET in text, "ASCEND_TOKEN" in text, "Device results" in text) == (0, 0, 0, 0)
        return text

    return make


@pytest.mark.slow
def test_without_cann_the_cpu_runs_and_is_no_device(bundle):
    text = bundle("--op", "cat")
    assert "ASCEND_HOME_PATH is not set" in text
    assert "No case ran on the aclnn backend.\nNOT a device result: the cpu backend ran on the CPU" in text[:400]
    assert ("[no device] cat/base" in text, "[device]" in text) == (True, False)


@pytest.mark.slow
def test_failures_are_told_without_their_values(bundle, cann, tmp_path, monkeypatch):
    cann.vendor(tmp_path / "vendor", TALKATIVE)
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    text = bundle("--op", "pad_v2")
    assert "1234" not in text.partition("== Short run ==")[2].replace(str(tmp_path), "")
    told = ["ran on a simulation", "Version=9.1.0", "libcust_opapi.so", "unwritten", "SIGABRT"]
    told += ["phase 1 returned 161002 (invalid parameter): EZ1001 the value -# is too small"]
    assert [each for each in told if each not in text] == []


@pytest.mark.slow
def test_a_runtime_that_crashes_and_a_damaged_library(bundle, cann, monkeypatch, tmp_path):
    cann.vendor(tmp_path / "vendor", CRASHING).replace(cann.home / "lib64/libacl_rt.so")
    (cann.home / "lib64/libopapi_nn.so").write_text("damaged")
    monkeypatch.setattr(writing, "CPU", "aclnn")  # which spares the start of torch
    text = bundle()
    told = ["SIGABRT", "during start-up", "with [hidden]", "libopapi_nn.so: 7 bytes", "ldd exited with status 1"]
    assert [each for each in told if each not in text] == []


def test_a_part_that_fails_or_is_interrupted_leaves_the_others(opgold, tmp_path, monkeypatch):
    def failing(error):
        yield "so far"
        raise error

    monkeypatch.setattr(writing.host, "devices", lambda: failing(OSError("no such device")))
    monkeypatch.setattr(writing.host, "libraries", lambda: failing(KeyboardInterrupt()))
    assert opgold("doctor", "--bundle", tmp_path / "new/it.txt").returncode != 0
    text = (tmp_path / "new/it.txt").read_text()
    told = ["No case has run.", "numpy ", "so far\nThe rest of this part", "opgold was stopped while", "Not collected."]
    assert [each for each in told if each not in text] == []


def test_a_child_that_hangs_is_stopped_and_its_output_kept(monkeypatch):
    program = "import time; print('opened'); time.sleep(600)"
    ended = children.ran(["sh", "-c", f'echo started; exec {sys.executable} -uSc "{program}"'], 1)
    assert (ended.status, ended.output[:7], "did not end within 1 s" in ended.how) == (None, "started", True)


def test_another_file_is_not_overwritten(opgold, suite):
    ending = opgold("doctor", "--bundle", file := suite("op: add"))
    assert (ending.returncode, "is not a bundle" in ending.stderr, file.read_text()) == (2, True, "op: add")
    assert "needs --bundle" in opgold("doctor", file).stderr


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("phase 2 returned 507035: got 1.5e-07, -inf and 0x3C00.", "phase 2 returned 507035: got #, -# and #."),
        ("paddings is int32[2] = [7, 8], on ascend950", "paddings is int32[#] = [#, #], on ascend950"),
        ("died of signal SIGSEGV during phase 1. Its last output: ff 3c", "died of signal SIGSEGV during phase 1"),
        ("值为3.25，超出范围", "值为#，超出范围"),  # noqa: RUF001
    ],
)
def test_numbers_are_masked(message, told):
    assert without_values(message) == told


def test_the_home_folder_and_credentials_are_hidden(monkeypatch):
    monkeypatch.setenv("HOME", "/home/li")
    text = "/home/li/cann:/home/lily/x from https://li:pw@example.invalid/"
    assert anonymous(text) == "~/cann:/home/lily/x from https://[hidden]@example.invalid/"
