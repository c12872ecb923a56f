import errno
import json
import os
import resource
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from opgold.cli.commands import generating
from opgold.golden.catalogue.lookup import OperatorFile
from opgold.golden.expected import Expected, generate
from opgold.golden.store import cache_stamp, manifest, writing
from opgold.runners.execute import Setup, execute
from tests.helpers import OPGOLD, ROOT, files_under, load, operator_named, spawn, tensor

SUITE = """\
op: pad_v2
cases:
  small:
    x: {dtype: float4_e2m1, values: [1, -6, 0.5, 3]}
    paddings: {dtype: int32, values: [2, 0]}
---
op: repeat_interleave_grad
base: {dtype: float16, shape: [3, 500]}
"""
SUM = "repeat_interleave_grad/base"


@pytest.fixture
def gen(opgold, suite, tmp_path):
    return lambda *more, text=SUITE: opgold("gen", suite(text), "--out", tmp_path / "out", *more)


@pytest.fixture
def out(gen, tmp_path):
    assert gen().returncode == 0
    return tmp_path / "out"


def replayed(out, text=SUITE, **selection):
    result = execute(load(text, **selection)[1], Setup(data=out))
    return result.outcome, result.reason


def test_the_layout_that_outside_programs_read(out):
    folder = out / "pad_v2" / "small"
    manifest = json.loads((folder / "manifest.json").read_bytes())
    wanted = {
        "format": 1,
        "case": "pad_v2/small",
        "op": "pad_v2",
        "expect": "ok",
        "attrs": {},
        "seed": 0,
        "generator": 1,
    }
    assert {key: manifest[key] for key in wanted} == wanted
    assert [[entry[key] for key in ("name", "role", "dtype", "shape", "file")] for entry in manifest["tensors"]] == [
        ["x", "input", "float4_e2m1", [4], "x.bin"],
        ["paddings", "input", "int32", [2], "paddings.bin"],
        ["y", "golden", "float4_e2m1", [6], "y.bin"],
    ]
    assert (folder / "y.bin").read_bytes() == b"\x00\xf2\x51"
    assert (folder / "paddings.bin").read_bytes() == b"\x02\0\0\0\0\0\0\0"
    reference = np.fromfile(out / SUM / "x_grad.reference.bin", "<f8")
    np.testing.assert_array_equal(np.fromfile(out / SUM / "x_grad.bin", "<f2"), reference.astype("f2"))


def test_an_oversized_negative_writes_nothing_large(opgold, tmp_path):
    opgold("gen", "--case", "arg_max_grad/d_limit", "--out", tmp_path)
    manifest = json.loads((tmp_path / "arg_max_grad/d_limit/manifest.json").read_bytes())
    assert manifest["expect"] == "reject"
    assert [(entry["role"], entry["file"]) for entry in manifest["tensors"]] == [
        ("input", None),
        ("input", "indices.bin"),
        ("input", "updates.bin"),
    ]
    assert opgold("verify", tmp_path).returncode == 0


def test_bytes_depend_on_neither_jobs_other_cases_nor_the_cpu(opgold, tmp_path):
    assert opgold("gen", "--out", tmp_path / "all", "-j", "4", "-k", "float32 or base").returncode == 0
    plain_cpu = {
        "OPENBLAS_NUM_THREADS": "2",
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
    }
    environment = os.environ | (plain_cpu if os.uname().machine == "x86_64" else {})
    assert spawn("gen", "--out", tmp_path / "some", "-j", "1", "-k", "float32", env=environment).returncode == 0
    some = files_under(tmp_path / "some")
    assert len(some) > 30
    differing = {path for path, _ in some.items() - files_under(tmp_path / "all").items()}
    # NumPy's own functions, such as exp, may differ in the last bit of a reference. Sums and products may not.
    sums = {
        "add",
        "addmm",
        "avg_pool",
        "bmm",
        "conv2d",
        "conv3d",
        "convolution_backward",
        "layer_norm",
        "matmul",
        "mean",
    }
    assert sums <= {path.parts[0] for path in some} - {path.parts[0] for path in differing}
    assert [path for path in differing if not path.name.endswith((".reference.bin", "manifest.json"))] == []


@pytest.mark.parametrize(("error", "reason"), [(2**-52, ""), (2**-40, "stale_data")])
def test_an_elementwise_golden_of_another_cpu_outlives_an_upgrade(tmp_path, monkeypatch, error, reason):
    [case] = load("op: exp\nbase: {dtype: float64, shape: [50]}")
    with monkeypatch.context() as earlier:
        operator = case.operator
        earlier.setitem(vars(operator), "reference", lambda self: np.exp(self) * (1 + error))
        earlier.setattr(OperatorFile, "code_hash", property(lambda source: "earlier"))
        writing.store(tmp_path, case)
    assert execute(case, Setup(data=tmp_path)).reason == reason


def test_gen_does_not_import_torch(tmp_path):
    ending = spawn("gen", "--out", tmp_path, "-k", "base", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in ending.stderr.splitlines()}
    assert (ending.returncode, "numpy" in imported, "torch" in imported) == (0, True, False)


def test_current_goldens_are_kept(gen, out):
    before = {path: path.stat().st_mtime_ns for path in out.glob("*/*/*")}
    assert "2 kept as current" in gen(text="# a comment changes no case\n" + SUITE).stdout
    assert {path: path.stat().st_mtime_ns for path in out.glob("*/*/*")} == before
    assert replayed(out) == ("pass", "")


@pytest.mark.parametrize("change", ["shape: [3, 501]", "shape: [3, 500], range: [0, 1]", "shape: [3, 500], axis: 1"])
def test_a_changed_case_is_stale(gen, out, change):
    text = SUITE.replace("shape: [3, 500]", change)
    assert replayed(out, text) == ("error", "stale_data")
    assert "1 kept as current, 1 rewritten as stale" in gen(text=text).stdout
    assert replayed(out, text) == ("pass", "")


def test_another_seed_is_stale_and_no_data_is_missing(out, tmp_path):
    assert replayed(out, seed=1) == ("error", "stale_data")
    assert replayed(tmp_path) == ("error", "missing_data")


def test_goldens_of_other_code_are_used_only_if_todays_reference_agrees(gen, opgold, out, monkeypatch):
    monkeypatch.setattr(OperatorFile, "code_hash", property(lambda source: "changed"))
    assert replayed(out) == ("pass", "")

    operator = operator_named("repeat_interleave_grad")
    original = operator.reference

    def doubled(y_grad, repeats, axis, x_grad):
        return 2 * original(y_grad, repeats, x_grad, axis)

    with monkeypatch.context() as patch:
        patch.setitem(vars(operator), "reference", doubled)
        assert replayed(out) == ("error", "stale_data")
        assert "is stale" in opgold("check", out / SUM, out / SUM / "x_grad.bin").stderr
    cache_stamp.withdraw(out)  # it knows the files of the code, which are as they were
    assert "2 rewritten as stale" in gen().stdout


def test_replay_judges_against_the_stored_golden(gen, tmp_path, monkeypatch):
    def wrong(source, case):
        data = generate(case)
        spoilt = {name: Expected(tensor(spec.dtype, np.ones(spec.shape))) for name, spec in case.outputs.items()}
        return replace(data, expected=spoilt)

    monkeypatch.setattr(OperatorFile, "data_of", wrong)
    gen()
    assert replayed(tmp_path / "out") == ("fail", "mismatch")


DAMAGE = {
    "truncated": ("y_grad.bin", lambda content: content[:-2]),
    "extended": ("x_grad.bin", lambda content: content + b"\0\0"),
    "bit flipped": ("x_grad.scale.bin", lambda content: bytes([content[0] ^ 1]) + content[1:]),
    "file deleted": ("x_grad.bin", None),
    "manifest deleted": ("manifest.json", None),
    "manifest cut short": ("manifest.json", lambda content: content[:100]),
    "manifest edited": ("manifest.json", lambda content: content.replace(b'"axis": -1', b'"axis": 0')),
    "manifest points outside": ("manifest.json", lambda content: content.replace(b'"x_grad.bin"', b'"../x_grad.bin"')),
}


@pytest.mark.parametrize(("name", "damage"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_found_by_all_and_mended_by_gen(gen, opgold, out, suite, name, damage):
    whole, path = files_under(out), out / SUM / name
    actual = suite((out / SUM / "x_grad.bin").read_bytes(), "actual.bin")
    assert opgold("verify", out).returncode == 0
    if damage:
        path.write_bytes(damage(path.read_bytes()))
    else:
        path.unlink()
    ending = opgold("verify", out)
    assert (ending.returncode, f"BAD {path}" in ending.stdout) == (1, True)
    assert opgold("check", out / SUM, actual).returncode == 2
    assert replayed(out)[0] == "error"
    assert "1 rewritten as damaged" in gen().stdout
    assert files_under(out) == whole


def test_a_later_format_is_left_alone(gen, out):
    (out / SUM / "manifest.json").write_text('{"format": 2}')
    before, ending = files_under(out), gen()
    assert (ending.returncode, "has format 2" in ending.stderr) == (2, True)
    assert files_under(out) == before


def test_gen_deletes_no_file_of_the_users(gen, out):
    (out / SUM / "notes").mkdir()
    (out / SUM / "notes" / "x_grad.bin").write_text("mine")
    assert gen("--seed", "1").returncode == 0
    assert (out / SUM / "notes" / "x_grad.bin").read_text() == "mine"

    (out / SUM / "manifest.json").unlink()
    (out / SUM / "x_grad.bin").write_text("mine too")
    assert "already exists, and no manifest" in gen("--seed", "1").stderr
    assert (out / SUM / "x_grad.bin").read_text() == "mine too"


def test_a_linked_case_folder_is_replaced_and_its_target_kept(gen, out, tmp_path):
    target = (out / SUM).rename(tmp_path / "elsewhere")
    (out / SUM).symlink_to(target)
    before = files_under(target)
    assert (gen("--seed", "1").returncode, replayed(out, seed=1)) == (0, ("pass", ""))
    assert files_under(target) == before


KILLED_AT_STEP = """
import os, signal, sys
from opgold.cli import main

steps_left = int(sys.argv.pop(1))
def count(event, arguments):
    global steps_left
    creates = event == "open" and "w" in (arguments[1] or "")
    writes = creates or event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir")
    if writes and "__pycache__" not in str(arguments[0]):
        steps_left -= 1
        if steps_left == 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
main()
"""


def test_a_folder_is_whole_or_absent_wherever_gen_is_killed(gen, opgold, out, tmp_path):
    folder = out / "pad_v2" / "small"
    (folder / "mine.txt").write_text("mine")
    old = files_under(folder)
    gen("--seed", "1")
    new = files_under(folder)
    arguments = ["gen", tmp_path / "suite.yaml", "--op", "pad_v2", "--out", out, "--seed", "1"]
    seen = []
    for step in range(1, 100):
        gen()
        assert files_under(folder) == old
        assert not list(out.glob(".opgold-partial*"))
        ending = subprocess.run([sys.executable, "-c", KILLED_AT_STEP, str(step), *arguments], check=False)
        if ending.returncode == 0:
            break
        assert ending.returncode == -signal.SIGKILL
        seen.append([old, {}, new].index(files_under(folder)))
        assert opgold("verify", out).returncode == 0
    assert set(seen) == {0, 1, 2}


def test_a_failed_write_leaves_the_old_folder_and_no_litter(out, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    before = files_under(out)
    arguments = ["gen", tmp_path / "suite.yaml", "--case", SUM, "--out", out, "--seed", "1"]
    ending = spawn(*arguments, preexec_fn=little_room, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert (ending.returncode, ending.stderr) == (2, f"opgold: error: cannot write {out / SUM}: File too large\n")
    assert files_under(out) == before


def test_a_second_gen_waits_for_the_first(out, tmp_path):
    command = [OPGOLD, "gen", tmp_path / "suite.yaml", "--out", out, "--seed", "1"]
    with writing.writing_to(out, on_wait=pytest.fail):
        before, second = files_under(out), subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert "waiting for another gen" in second.stderr.readline()
        assert files_under(out) == before
    second.communicate(timeout=120)
    assert (second.returncode, replayed(out, seed=1)) == (0, ("pass", ""))


def test_a_case_too_large_for_memory_costs_only_itself(gen):
    ending = gen(text=SUITE + "vary: {shape: [[1000000000000, 2]]}\n")
    assert (ending.returncode, "2 written, 1 failed" in ending.stdout, "TiB of memory" in ending.stderr) == (
        1,
        True,
        True,
    )


def test_goldens_of_format_1_still_open_and_replay(opgold):
    folder = ROOT / "tests" / "stored" / "format_1"
    assert opgold("verify", folder).returncode == 0
    results = [execute(case, Setup(data=folder)) for case in load((folder / "suite.yaml").read_text("utf-8"))]
    assert [(result.outcome, result.message) for result in results if result.outcome != "pass"] == []


def test_an_unchanged_gen_loads_no_case(gen, out, monkeypatch):
    monkeypatch.setattr(generating, "load_suite", pytest.fail)
    assert gen().stdout == f"goldens in {out}: 2 kept as current\n"


def test_a_change_is_seen_even_with_its_old_time_and_size(gen, out):
    path = out / SUM / "x_grad.bin"
    before = path.stat()
    path.write_bytes(bytes(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "1 rewritten as damaged" in gen().stdout


@pytest.mark.parametrize("name", ["x_grad.bin", "manifest.json"])
def test_rot_that_verify_has_found_is_mended_by_the_next_gen(gen, opgold, tmp_path, monkeypatch, name):
    monkeypatch.setattr(cache_stamp, "_state", lambda root, ids: "as it was")
    gen()
    path = tmp_path / "out" / SUM / name
    path.write_bytes(path.read_bytes()[:-9] + b"rotten...")
    assert opgold("verify", tmp_path / "out").returncode == 1
    assert "1 rewritten as damaged" in gen().stdout


def test_a_users_file_is_kept_when_a_changed_case_wants_its_name(gen, out):
    mine = out / "pad_v2" / "small" / "constant_values.bin"
    mine.write_text("mine")
    ending = gen(
        text=SUITE.replace("    paddings:", "    constant_values: {dtype: float4_e2m1, values: [1]}\n    paddings:")
    )
    assert (ending.returncode, f"{mine} already exists, and no manifest" in ending.stderr, mine.read_text()) == (
        2,
        True,
        "mine",
    )


@pytest.mark.parametrize(
    "files", [{"manifest.json": '{"of": "mine"}'}, {"manifest.json": "mine", "x_grad.bin": "mine"}]
)
def test_the_folder_of_another_tool_is_left_alone(gen, tmp_path, files):
    (folder := tmp_path / "out" / SUM).mkdir(parents=True)
    (folder.parent.parent / ".opgold-partial-notes").write_text("mine")
    for name, text in files.items():
        (folder / name).write_text(text)
    before, ending = files_under(folder), gen()
    assert (ending.returncode, "already exists, and no manifest" in ending.stderr, files_under(folder)) == (
        2,
        True,
        before,
    )
    assert (folder.parent.parent / ".opgold-partial-notes").exists()


@pytest.mark.parametrize("code", [errno.EROFS, errno.ENOSPC, errno.EACCES])
@pytest.mark.parametrize("step", ["mkdir", "write_bytes", "write_text", "rename"])
def test_a_disk_that_refuses_a_step_leaves_the_goldens_whole(opgold, out, tmp_path, monkeypatch, step, code):
    def refuse(path, *_, **__):
        raise OSError(code, os.strerror(code), str(path))

    before = files_under(out)
    with monkeypatch.context() as patch:
        patch.setattr(type(out), step, refuse)
        ending = opgold("gen", tmp_path / "suite.yaml", "--out", out, "--seed", "1")
    assert (ending.returncode, ending.stderr.count("\n"), os.strerror(code) in ending.stderr) == (2, 1, True)
    assert files_under(out) == before


@pytest.mark.parametrize("file", ["../x_grad.bin", "/etc/hostname", "..", "a/../../b", "..\\x.bin"])
def test_a_manifest_with_a_right_checksum_cannot_point_outside(opgold, out, file):
    content = json.loads((out / SUM / "manifest.json").read_bytes())
    content["tensors"][0]["file"] = file
    del content["checksum"]
    (out / SUM / "manifest.json").write_text(json.dumps(content | {"checksum": manifest._checksum(content)}))
    assert "tensors.0.file: String should match pattern" in opgold("verify", out).stdout


def test_two_gens_that_start_together_leave_one_whole_store(opgold, suite, tmp_path):
    path = suite(
        "op: pad_v2\nbase: {dtype: int8, shape: [9]}\nvary: {constant: [" + ", ".join(map(str, range(80))) + "]}"
    )
    runs = [subprocess.Popen([OPGOLD, "gen", path, "--out", tmp_path / "out", "-j2", "--seed", seed]) for seed in "12"]
    assert [run.wait(120) for run in runs] == [0, 0]
    assert "81 of 81" in opgold("verify", tmp_path / "out").stdout
    assert len({manifest.read_manifest(folder).seed for folder in tmp_path.glob("out/*/*")}) == 1
