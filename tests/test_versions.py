"""Contracts by the version of CANN."""

import json
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pytest

import opgold
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.cann_versions import version_in, version_named
from opgold.golden.store.fingerprint import case_hash, identity
from opgold.runners.backend import Abilities, Backend, Machine, Settings, StatusError
from opgold.runners.cann.runtime.install import version_of
from opgold.runners.execute import Setup, execute
from opgold.session.job import Job, Options
from tests.helpers import files_under, result_rows

IN_ORDER = (
    *("7.6.0.1.220", "8.0.RC1", "8.0.RC3.alpha003", "8.0.RC3", "8.0.0", "8.2.RC1.alpha002", "8.2.RC1", "8.3.RC1"),
    *("8.5.0.alpha001", "8.5.0-beta.1", "8.5.0", "9.0.0-beta.2", "9.0.0-beta.10", "9.0.0-rc.1", "9.0.0", "9.0.1"),
    *("9.1.T6", "9.1.0-beta.1", "9.1.0", "9.2.0.B050", "9.2.0-beta.2", "9.2.0", "9.10.0", "10.0.0"),
)
PAD_3D = "circular_pad_grad/3d.padding-equal_to_depth"

OPERATOR = '''
"""Copy: a copy."""
from opgold import declare
from opgold.declare import dtypes

@declare.rule("n is not 2")
def not_two(n):
    return n != 2

@declare.rule("n is not 3")
def not_three(n):
    return n != 3

@declare.rule("n is not 4")
def not_four(n):
    return n != 4

@declare.operator(
    aclnn=declare.aclnn("aclnnMine(const aclTensor *x, int64_t n, aclTensor *out)", limits=(not_four,)),
    inputs={"x": declare.tensor("*any", [dtypes.FLOAT32, dtypes.INT32], copied=True)},
    outputs={"out": declare.like("x")},
    rules=[declare.at_least("n", 0), declare.rank_at_most(["x"], 2)],
)
def mine(x, n=1):
    return x.data

@mine.in_torch
def _(x):
    return x.clone()

HISTORY = [%s]
'''
HISTORY = """
    declare.dropped_check("9.2.0", not_two),
    declare.added_check("9.1.0", "max_rank", "not_four"),
    declare.changed_status("9.1.0", "n_range", declare.NULL_POINTER),
    declare.added_dtypes("9.0.0", "x", dtypes.INT32),
    declare.dropped_limit("9.0.0", not_three),
    declare.added_function("8.5.0"),
"""
SUITE = """
op: mine
base: {dtype: float32, shape: [3]}
vary: {n: [-1, 2, 3, 4], rank: [3], dtype: [int32]}
"""


def own_folder(folder, history=HISTORY):
    (folder / "mine.py").write_text(OPERATOR % history)
    (folder / "mine.yaml").write_text(SUITE)
    return folder


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return own_folder(tmp_path_factory.mktemp("versions"))


def cases_of(folder, cann=None):
    return {case.name: case for case in opgold.load_cases(ops=[folder, "mine"], cann=cann)}


@dataclass(frozen=True, kw_only=True, eq=False)
class Library(Backend):
    abilities = Abilities(statuses=True)
    status: int = 0
    is_wrong: bool = False

    def compute(self, case, inputs):
        if self.status:
            raise StatusError(self.status)
        return {"out": np.zeros_like(inputs["x"]) if self.is_wrong else inputs["x"]}


def answered(folder, name, version, **answer):
    library = Library(settings=Settings(backend="library"), machine=Machine(versions={"CANN": version}), **answer)
    return execute(cases_of(folder)[name], Setup(library))


def test_versions_are_ordered():
    versions = list(map(version_named, IN_ORDER))
    assert all(earlier < later for earlier, later in pairwise(versions))


@pytest.mark.parametrize(
    "text", ["9.0", "v9.0.0", " CANN 9.0.0\r\n", "\uff19\uff0e\uff10", "9。0。0", '"9.0.0"', "9.0.0.0.201"]
)
def test_spellings_of_one_version(text):
    assert version_in(text) == version_named("9.0.0")


@pytest.mark.parametrize("text", ["", "9", "simulated", "unknown (ACL 1.12.0)", "9.x", "9.0.0; ls", "9." + "1" * 5000])
def test_what_is_no_version(text, own):
    assert version_in(text) is None
    with pytest.raises(ValueError, match="a version of CANN is a text such as"):
        cases_of(own, text)


@pytest.mark.parametrize(
    ("name", "version", "expected"),
    [
        ("n-2", None, ("ok", [], [])),
        ("n-2", "9.2.0", ("ok", [], [])),
        ("n-2", "9.2.0-beta.2", ("reject", [161002], [])),
        ("rank-3", "9.1.0", ("reject", [161002], [])),
        ("rank-3", "9.0.0", ("reject", [], [])),
        ("n-neg1", "9.1.0", ("reject", [161002], [])),
        ("n-neg1", "9.0.0", ("reject", [161001], [])),
        ("dtype-int32", "9.0.0", ("ok", [], [])),
        ("dtype-int32", "8.5.0", ("reject", [161002], [])),
        ("n-3", "8.5.0", ("ok", [], ["not_three"])),
        ("n-4", "9.1.0", ("ok", [], ["not_four"])),
        ("n-4", "9.0.0", ("ok", [], [])),
        ("base", "8.3.RC1", ("ok", [], ["api_exists"])),
    ],
)
def test_the_record_follows_the_version(own, name, version, expected):
    record = cases_of(own, version)[name].record
    assert (record["expect"], record["statuses"], record["api_limits"]) == expected


def test_ids_identities_and_data_do_not(own):
    newest, old = ([(it.id, identity(it), case_hash(it)) for it in cases_of(own, v).values()] for v in (None, "8.5.0"))
    assert newest == old


@pytest.mark.parametrize(
    ("name", "version", "answer", "outcome", "reason", "says"),
    [
        ("n-2", "9.1.0", {"status": 161002}, "pass", "", "CANN 9.1.0 refuses this call"),
        ("n-2", "9.1.0", {"status": 161001}, "fail", "wrong_status", "with 161002"),
        ("n-2", "9.1.0", {}, "pass", "", "elements match"),
        ("n-2", "9.1.0", {"is_wrong": True}, "fail", "mismatch", "out"),
        ("n-2", "9.2.0", {"status": 161002}, "fail", "wrongly_rejected", "may be a regression"),
        ("n-2", "unknown", {"status": 161002}, "fail", "wrongly_rejected", "before CANN 9.2.0, the rule not_two held"),
        ("rank-3", "9.0.0", {}, "skip", "unchecked_rule", "before CANN 9.1.0, max_rank"),
        ("rank-3", "9.1.0", {}, "fail", "wrongly_accepted", "may be a regression"),
        ("n-neg1", "9.0.0", {"status": 161001}, "pass", "", "161001"),
        ("n-neg1", "9.0.0", {"status": 161002}, "pass", "", "161002"),
        ("n-neg1", "unknown", {"status": 161001}, "fail", "wrong_status", "name its version with --cann"),
        ("n-4", "9.0.0", {"status": 161002}, "skip", "api_limit", "161002"),
    ],
)
def test_a_library_may_be_newer_than_its_version_but_not_older(own, name, version, answer, outcome, reason, says):
    result = answered(own, name, version, **answer)
    assert (result.outcome, result.reason, says in result.message) == (outcome, reason, True), result.message
    assert bool(result.cause) == ("matches an earlier version" in result.message)


@pytest.mark.parametrize(
    ("name", "version", "status"), [("base", "8.5.0", 161002), ("n-2", "unknown", 161001), ("n-neg1", "9.0.0", 0)]
)
def test_other_failures_are_not_blamed_on_a_version(own, name, version, status):
    result = answered(own, name, version, status=status)
    assert (result.outcome, result.cause) == ("fail", "")


def test_checks_that_are_not_modelled_raise_no_alarm(tmp_path):
    own = own_folder(tmp_path, 'declare.rewritten_checks("9.1.0")')
    calls = [("n-neg1", "9.0.0", 0), ("base", "9.0.0", 161002), ("base", "9.0.0", 561103), ("n-neg1", "9.1.0", 0)]
    results = [answered(own, name, version, status=status) for name, version, status in calls]
    assert [(each.reason, each.cause) for each in results] == [
        (reason, "") for reason in ("unchecked_rule", "earlier_cann", "wrongly_rejected", "wrongly_accepted")
    ]


@pytest.mark.parametrize(
    ("history", "says"),
    [
        ('declare.added_check("9.1.0", "max_rnk")', "HISTORY names the rule 'max_rnk'"),
        ('declare.added_function("9.1.0", "aclnnOther")', "HISTORY names the function 'aclnnOther'"),
        ('declare.added_dtypes("9.1.0", "y", dtypes.INT32)', "HISTORY names the argument 'y'"),
        ('declare.dropped_check("9.1.0", not_four)', "which the operator still has"),
        ('declare.added_check(9.1, "max_rank")', "a version of CANN is a text"),
        ('declare.added_check("9.1.0", "max_rank", soc="ascend950")', "it takes apis, socs and when"),
        (HISTORY + "not_two", "each item of HISTORY"),
    ],
)
def test_slips_in_a_history(tmp_path, history, says):
    with pytest.raises(ValueError, match=says):
        cases_of(own_folder(tmp_path, history))


def test_the_simulated_device_is_of_the_version(own):
    def reasons(version):
        job = Job.of(Options(backend="sim", cann=version, catalogue=Catalogue.of([own])))
        with closing(job.setup.backend):
            results = {name: job.run(case)[0] for name, case in cases_of(own).items()}
        return {name: each.reason or each.expect for name, each in results.items() if not each.is_bad}

    assert reasons("8.5.0") == {
        **dict.fromkeys(("base", "n-4"), "ok"),
        **dict.fromkeys(("n-neg1", "n-2", "dtype-int32"), "reject"),
        "n-3": "api_limit",
        "rank-3": "unchecked_rule",
    }
    assert set(reasons("8.3.RC1").values()) == {"api_not_installed"}


def test_an_old_library_is_one_finding_until_its_version_is_named(opgold, tmp_path, monkeypatch):
    monkeypatch.setenv("OPGOLD_SIM_CANN", "9.1.0")
    flags = ["--op", "circular_pad_grad", "-k", "3d.padding-equal or 3d.base", "--backend", "sim", "-j1"]
    assert opgold("run", *flags, "--out", tmp_path / "a").returncode == 1
    failed = [row for row in result_rows(tmp_path / "a").values() if row["outcome"] == "fail"]
    assert (len(failed), len({row["finding"] for row in failed})) == (2, 1)

    refused = opgold("run", *flags, "--out", tmp_path / "a", "--resume", "--cann", "9.1.0")
    assert "--cann not given, not 9.1.0" in refused.stderr
    assert (
        opgold("run", *flags, "--out", tmp_path / "b", "--baseline", tmp_path / "a", "--cann", "9.1.0").returncode == 0
    )
    row = result_rows(tmp_path / "b")[PAD_3D]
    assert (row["outcome"], row["expect"], row["change"]) == ("pass", "reject", "other_rule")
    assert "--cann 9.1.0" in row["rerun"]
    assert json.loads((tmp_path / "b/run.json").read_text())["cann"] == "9.1.0"


def test_stored_data_serves_every_version(opgold, own, tmp_path):
    def gen(*flags):
        assert opgold("gen", "--ops", own, "--op", "mine", "-j1", "--out", tmp_path, *flags).returncode == 0
        return files_under(tmp_path / "mine")

    newest, old = gen(), gen("--cann", "9.1.0")
    assert [str(file) for file in newest if newest[file] != old[file]] == ["n-2/manifest.json"]
    manifest = json.loads((tmp_path / "mine/n-2/manifest.json").read_text())
    assert (manifest["format"], manifest["expect"], manifest["cann"]) == (1, "reject", "9.1.0")
    assert execute(cases_of(own)["n-2"], replace(Setup(), data=tmp_path)).checked == "values"
    assert opgold("check", tmp_path / "mine/n-2", tmp_path / "mine/n-2/out.bin", "--ops", own).returncode == 0
    assert gen() == newest


def test_run_cases_keeps_the_version_of_its_cases(own):
    frame = opgold.run_cases([cases_of(own, "9.1.0")["n-2"]])
    assert (list(frame.expect), list(frame.outcome)) == (["reject"], ["pass"])
    with pytest.raises(ValueError, match="one version of CANN"):
        opgold.run_cases([cases_of(own, "9.1.0")["n-2"], cases_of(own, "9.0.0")["base"]])


def test_the_oldest_operator_package_tells_the_version(tmp_path):
    for package, version in {"runtime": "9.1.0", "ops_math": "9.1.0", "ops_nn": "9.0.0-beta.2", "ops_cv": "?"}.items():
        (tmp_path / "share/info" / package).mkdir(parents=True)
        (tmp_path / "share/info" / package / "version.info").write_bytes(f"\ufeffVersion={version}\r\n".encode())
    assert version_of(tmp_path) == "9.0.0-beta.2"


def test_the_page_has_the_history(opgold, own):
    assert "| 9.0.0 | x could not be int32 | every call |" in opgold("ops", "mine", "--ops", own).stdout
