"""Finding CANN, and the library that has an API."""

import platform
import shutil
from dataclasses import replace

import pytest

from opgold.golden.spec.socs import soc_of_chip
from opgold.runners.cann.aclnn.backend import AclnnBackend
from opgold.runners.cann.runtime.install import find_install
from opgold.runners.sim.build import SOURCES
from tests.aclnn.helpers import job_of, named, run_all, run_one, verdicts
from tests.helpers import ONLY_WITH_KERNELS, result_rows, spawn
from tests.nights.helpers import ON_DEVICE, run_info

PAD, ARG_MAX = (SOURCES / "kernels" / name for name in ("pad_v2.c", "arg_max_grad.c"))
ARCH = platform.machine()


def pad():
    return run_one(*named("pad_v2/base"), "aclnn")


def test_without_cann_nothing_runs(opgold, tmp_path, monkeypatch):
    out = tmp_path / "out"
    unset = opgold("run", "--backend", "aclnn", "--out", out)
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path))
    (tmp_path / f"{ARCH}-linux/devlib").mkdir(parents=True)
    (tmp_path / f"{ARCH}-linux/devlib/libacl_rt.so").touch()
    empty = opgold("run", "--backend", "aclnn", "--out", out)
    assert (unset.returncode, empty.returncode, out.exists()) == (2, 2, False)
    assert "ASCEND_HOME_PATH is not set" in unset.stderr
    assert f"no libacl_rt.so or libascendcl.so in {tmp_path}/lib64 or {tmp_path}/{ARCH}-linux/lib64" in empty.stderr


def test_a_run_names_what_it_called(cann, tmp_path, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", cann.home.name)  # relative, and LD_LIBRARY_PATH is not set up
    monkeypatch.setenv("OPGOLD_SIM_SOC", "ascend910b")
    ending = spawn("run", "--backend", "aclnn", *ONLY_WITH_KERNELS, "-k", "/base", "--out", "out", cwd=tmp_path)
    rows = result_rows(tmp_path / "out")
    assert (ending.returncode, ending.stderr) == (0, "")
    assert [rows["conv2d/base"][name] for name in ("api", "library", "soc", "cann_version")] == [
        *("aclnnConvolution", str(cann.home / "lib64/libopapi_nn.so"), "ascend910b", "9.1.0")
    ]
    assert (rows["arg_max_grad/base"]["outcome"], rows["arg_max_grad/base"]["reason"]) == ("skip", "api_not_installed")
    assert "no vendor package" in ending.stdout
    # It is the simulated device all the same.
    assert ({row["on_device"] for row in rows.values()}, "not a device result" in ending.stdout) == ({"False"}, True)
    assert len({process for process, _ in cann.log("launch")}) == 1


def test_only_a_real_device_is_named_as_one():
    backend = job_of("sim").setup.backend
    real = replace(backend.machine, simulated=False)
    assert [AclnnBackend(machine=each).on_device for each in (real, backend.machine)] == [True, False]
    assert not replace(backend, machine=real).on_device
    run = run_info(**ON_DEVICE)
    assert run.title == "aclnn backend on Ascend910B3, CANN 9.1.0"


def test_the_order_of_search(cann, tmp_path, monkeypatch):
    lib, vendors = cann.home / "lib64", cann.home / "opp/vendors"
    first = cann.vendor(tmp_path / "z", PAD, against=["libsimulated.so"])
    in_opp = cann.home / f"opp/built-in/op_impl/ai_core/tbe/op_api/lib/linux/{ARCH}/libopapi.so"
    custom = [folder / "op_api/lib/libcust_opapi.so" for folder in (tmp_path / "a", vendors / "y", vendors / "b")]
    built_in = [
        lib / "libopapi_math.so",
        lib / "libopapi_legacy.so",
        lib / "libopapi.so",
        in_opp,
        lib / "libaclnn_math.so",
    ]
    for library in (*custom, *built_in, vendors / "unlisted/op_api/lib/libcust_opapi.so"):
        library.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(first, library)
    (vendors / "config.ini").write_bytes(b"\xef\xbb\xbf#load_priority=unlisted\r\nload_priority = y, gone,b\r\n")
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", f"{tmp_path}/z:{tmp_path}/gone:{tmp_path}/a/:")
    for library in (first, *custom, *built_in):
        result = pad()
        assert (result.outcome, result.library) == ("pass", str(library))
        library.unlink()
    assert (verdicts([pad()]), "no operator library has aclnnConstantPadNd" in pad().message) == (
        [("error", "install_fault")],
        True,
    )


def test_a_vendors_dependency_does_not_count_as_the_vendor(cann, tmp_path, monkeypatch):
    first = cann.vendor(tmp_path / "first", ARG_MAX)
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", f"{tmp_path}/first:{tmp_path}/second")
    results = run_all(named("arg_max_grad/base", "pad_v2/base"), "aclnn")
    assert [(r.outcome, r.library) for r in results] == [
        ("pass", str(first)),
        ("pass", f"{cann.home}/lib64/libopapi_math.so"),
    ]
    assert str(cann.vendor(tmp_path / "second", PAD)) == pad().library


def test_an_older_layout(cann):
    lib = cann.home / f"{ARCH}-linux/lib64"
    shutil.move(cann.home / "lib64", lib)
    shutil.rmtree(cann.home / "share")
    (lib.parent / "ascend_toolkit_install.info").write_text("package_name=toolkit\nversion=8.0.RC3\ninnerversion=V1\n")
    assert (pad().outcome, pad().cann_version) == ("pass", "8.0.RC3")
    (lib / "libacl_rt.so").rename(lib / "libascendcl.so")
    assert find_install().runtime == lib / "libascendcl.so"


UNRESOLVED = "void missing_tiling(void); void use(void) { missing_tiling(); }"


@pytest.mark.parametrize(
    ("sources", "verdict", "text"),
    [
        ([PAD, UNRESOLVED], ("error", "install_fault"), "undefined symbol: missing_tiling"),
        ([ARG_MAX, UNRESOLVED], ("pass", ""), ""),  # it is of no concern to this API
        ([PAD, "void aclnnConvolution(void); void use(void) { aclnnConvolution(); }"], ("pass", ""), ""),
        (
            ["void aclnnConstantPadNdGetWorkspaceSize(void) {}"],
            ("error", "install_fault"),
            "but not aclnnConstantPadNd",
        ),
        (["__attribute__((constructor)) void die(void) { __builtin_trap(); }"], ("error", "crash"), "during loading"),
    ],
)
def test_a_broken_vendor_is_not_passed_over_for_the_built_in(cann, tmp_path, monkeypatch, sources, verdict, text):
    cann.vendor(tmp_path / "vendor", *sources)
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    result = pad()
    assert (verdicts([result]), text in result.message) == ([verdict], True), result.message


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs"])
def test_a_vendor_library_that_is_no_library(cann, tmp_path, monkeypatch, content):
    cann.vendor(tmp_path / "vendor", PAD).write_bytes(content)
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    assert pad().reason == "install_fault"


def test_a_vendor_with_another_signature_is_not_called(cann, tmp_path, monkeypatch, opgold):
    cann.vendor(tmp_path / "vendor", PAD)
    (tmp_path / "vendor/op_api/include").mkdir()
    (tmp_path / "vendor/op_api/include/aclnn_pad.h").write_text(
        "aclnnStatus aclnnConstantPadNdGetWorkspaceSize(aclTensor *x, aclTensor *y, uint64_t *n, aclOpExecutor **e);"
    )
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    assert (pad().reason, cann.log("launch"), opgold("doctor").returncode) == ("signature_mismatch", [], 1)


def test_an_earlier_initialisation_is_left_to_its_owner(cann, monkeypatch):
    monkeypatch.setenv("INIT_STATUS", "100002")
    assert (pad().outcome, cann.log("finalize")) == ("pass", [])


@pytest.mark.parametrize(
    ("variables", "arguments", "text"),
    [
        ({"INIT_STATUS": "500000"}, [], "device 0 cannot be used: aclInit returned 500000"),
        ({}, ["--devices", "6-8"], "there is no device 8: it has 8"),
        ({}, ["--devices", "9"], "there is no device 9: CANN sees 8"),
        ({}, ["--soc", "ascend910b"], "has the contract of ascend950"),
        ({"CHIP": "Ascend123_4"}, [], "no contract for the chip 'Ascend123_4'; give --soc"),
    ],
)
def test_a_device_that_does_not_suit(cann, opgold, monkeypatch, variables, arguments, text):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    ending = opgold("run", "--backend", "aclnn", *arguments)
    assert (ending.returncode, text in ending.stderr) == (2, True), ending.stderr


def test_an_unknown_chip_takes_the_contract_that_is_asked_for(cann, monkeypatch):
    monkeypatch.setenv("CHIP", "Ascend123_4")
    assert (pad().outcome, pad().chip) == ("pass", "Ascend123_4")


def test_a_device_that_borrows_contracts_is_recognised(cann, opgold, monkeypatch):
    monkeypatch.setenv("CHIP", "Ascend960PR_969A1")
    job, report = job_of("aclnn"), opgold("doctor").stdout
    assert (job.chip.name, job.soc, job.borrower) == ("ascend960pr", "ascend950", "ascend960pr")
    assert ("ascend950, which it borrows" in report, "pad_v2: it is not listed for ascend960pr" in report) == (1, 1)


def test_other_commands_follow_the_device_if_one_answers(cann, opgold, monkeypatch):
    monkeypatch.setenv("OPGOLD_SIM_SOC", "ascend910b")
    assert "a2_a3." in opgold("list", "--op", "circular_pad_grad").stdout
    monkeypatch.setenv("INIT_STATUS", "500000")
    ending = opgold("list", "--op", "circular_pad_grad")
    assert (ending.returncode, "a2_a3." in ending.stdout, "the SoC is ascend950" in ending.stderr) == (0, False, True)


@pytest.mark.parametrize(
    ("soc", "chips"),
    [
        ("ascend950", "Ascend950PR_9599 Ascend950DT_950x Ascend910_9589"),
        ("ascend910_93", "Ascend910_9362 Ascend910_9391"),
        ("ascend910b", "Ascend910B1 Ascend910B2C Ascend910B4-1"),
        ("ascend910", "Ascend910A Ascend910B Ascend910ProB Ascend910PremiumA"),
        ("ascend310p", "Ascend310P3 KirinX90"),
        ("ascend310b", "Ascend310B4"),
        (None, "Ascend310 Ascend910_9699 Ascend610Lite"),
    ],
)
def test_chip_names(soc, chips):
    assert {soc_of_chip(chip) for chip in chips.split()} == {soc}
