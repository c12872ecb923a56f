from contextlib import closing

import pytest

from opgold.cli.commands import doctor
from opgold.session.job import Job, Options
from tests.helpers import operator_named, own_cases


def installed_as(cann, version):
    (cann.home / "share/info/runtime/version.info").write_text(f"Version={version}\n")


@pytest.mark.parametrize(
    ("op", "version", "asked", "reason", "says"),
    [
        ("fused_sgd", "9.0.0", None, "api_not_installed", "which came with 9.1.0"),
        ("fused_sgd", "9.1.0", None, "install_fault", "no operator library has"),
        ("fused_sgd", "9.1.0", "9.0.0", "api_not_installed", "which came with 9.1.0"),
        ("fused_sgd", "", None, "install_fault", "if this is one, give --cann"),
        ("gelu", "8.5.0", None, "install_fault", "no operator library has"),
        ("gelu", "8.2.RC1", None, "api_not_installed", "from 8.5.0 on"),
    ],
)
def test_a_function_that_came_later_is_no_fault_of_the_install(cann, op, version, asked, reason, says):
    installed_as(cann, version)
    job = Job.of(Options(backend="aclnn", cann=asked))
    with closing(job.setup.backend):
        result = job.run(own_cases(op)[0])[0]
    assert (result.reason, says in result.message) == (reason, True), result.message


def test_other_commands_follow_the_install(cann, opgold):
    flags = ["list", "--case", "circular_pad_grad/3d.padding-equal_to_depth", "--soc", "ascend950"]
    assert "reject (pad_below_axis) on CANN 9.1.0" in opgold(*flags).stdout
    assert "reject" not in opgold(*flags, "--cann", "newest").stdout


@pytest.mark.parametrize(("version", "mark", "status"), [("9.0.0", "skipped", 0), ("9.1.0", "CANNOT", 1)])
def test_doctor_knows_when_a_function_came(cann, opgold, monkeypatch, version, mark, status):
    installed_as(cann, version)
    operator = operator_named("fused_sgd")
    monkeypatch.setattr(doctor, "_apis", lambda catalogue: [(operator, operator.apis[0])])
    ending = opgold("doctor")
    assert (ending.returncode, f"{mark:9} fused_sgd" in ending.stdout) == (status, True), ending.stdout
