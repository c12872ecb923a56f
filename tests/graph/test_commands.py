import os
import platform
import shlex
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from opgold.runners.execute import execute
from opgold.system.errors import InputError
from tests.aclnn.helpers import job_of, verdicts
from tests.graph.helpers import cases, run_all, run_one
from tests.helpers import ROOT, result_rows

ON_GRAPH = {"backend": "graph", "soc": "ascend950"}


def command(*words):
    return subprocess.run([*map(str, words)], capture_output=True, text=True, check=False, cwd=ROOT)


def run(*words):
    return command(sys.executable, "-m", "opgold", "run", "-j", "1", *words)


def test_without_cann_it_says_so(tmp_path):
    ending = run("--backend", "graph", "--out", tmp_path)
    assert (ending.returncode, "ASCEND_HOME_PATH is not set" in ending.stderr) == (2, True)


@pytest.mark.parametrize("missing", ["lib64/libge_runner.so", "lib64/libgraph.so", "include/ge/ge_api.h"])
def test_it_names_what_the_install_lacks(ge_home, missing):
    (ge_home / missing).unlink()
    with pytest.raises(InputError, match=f"there is no {missing.partition('/')[2]} in .*my cann"):
        job_of(**ON_GRAPH)


def test_without_a_compiler(ge_home, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(InputError, match=r"needs a C\+\+ compiler \(no-such-compiler"):
        job_of(**ON_GRAPH)


def test_the_bridge_is_compiled_again_only_for_other_headers(ge_home, monkeypatch):
    job_of(**ON_GRAPH)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        job_of(**ON_GRAPH)
    with (ge_home / "include/graph/tensor.h").open("a") as header:
        header.write("#error a newer release\n")
    with pytest.raises(InputError, match=r"could not compile the bridge.*a newer release"):
        job_of(**ON_GRAPH)


def test_an_install_with_a_folder_for_its_architecture(ge_home):
    (inner := ge_home / f"{platform.machine()}-linux").mkdir()
    for name in ("lib64", "include"):
        shutil.move(ge_home / name, inner)
    results = run_all(cases("pad_v2/base", "pad_v2/paddings-too_few", "exp/base"), "graph")
    assert verdicts(results) == [("pass", ""), ("pass", ""), ("error", "install_fault")]
    assert not any(each.on_device for each in results)


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"soc": None}, "needs --soc"),
        ({"devices": "9"}, "does not start on device 9: GEInitialize returned FAILED: E10001"),
        ({"graph_shapes": ["dinamic"]}, "did you mean 'dynamic'"),
        ({"ge_options": ["ge.jit_compile"]}, "takes KEY=VALUE"),
        ({"ge_options": ["ge.exec.precision_mode=force_fp16"]}, "opgold sets ge.exec.precision_mode itself"),
        ({"soc": "ascend910b", "saturation": True}, "cannot switch to saturation mode"),
    ],
)
def test_bad_settings(ge_home, options, text):
    with pytest.raises(InputError, match=text):
        job_of(**ON_GRAPH | options)


def test_an_option_of_the_user_is_given_to_the_session():
    backend = job_of("sim-graph", ge_options=["ge.jit_compile = 0"], repeat=2).setup.backend
    [case] = cases("pad_v2/base")
    node = backend.node_for(case, case.source.graph_call_of(case), case.source.data_of(case).inputs, "static")
    assert (node.options["ge.jit_compile"], node.options["ge.deterministic"]) == ("0", "1")


def test_a_device_that_stays_dead(ge_home):
    setup, [case] = job_of(**ON_GRAPH).setup, cases("pad_v2/base")
    with closing(setup.backend):
        first = execute(case, setup)
        setup.backend.close()
        (ge_home / "lib64/libge_runner.so").write_text("damaged")
        assert verdicts([first, execute(case, setup)]) == [("pass", ""), ("error", "device_dead")]


def test_a_run_its_report_its_rerun_and_its_baseline(tmp_path):
    chosen = ["--backend", "sim-graph", "--case", "pad_v2/base", "--case", "pad_v2/worked_example"]
    bad = run(*chosen, "--fault", "wrong_when_dynamic=*/base", "--graph-shapes", "dynamic", "--out", tmp_path / "bad")
    rows = result_rows(tmp_path / "bad")
    assert (bad.returncode, [row["outcome"] for row in rows.values()]) == (1, ["fail", "pass"])
    assert "not a device result" in bad.stdout
    page = (tmp_path / "bad/report.html").read_text()
    assert all(gap in page for gap in ("Stray writes", "Modified inputs", "Which error status", "Which kernel ran"))
    assert "builds no graph" not in page

    words = shlex.split(rows["pad_v2/base"]["rerun"])
    assert "--graph-shapes" in words
    assert command(sys.executable, "-m", "opgold", *words[words.index("run") :]).returncode == 1

    good = run(*chosen, "--baseline", tmp_path / "bad", "--out", tmp_path / "good")
    assert (good.returncode, result_rows(tmp_path / "good")["pad_v2/base"]["change"]) == (0, "fixed")
    assert "other options of the backend" in good.stdout


def test_shrinking(opgold, tmp_path):
    fault = ("--backend", "sim-graph", "--fault", "long_float16_rows")
    ending = opgold("shrink", "pad_v2/shape-long_row", *fault, "--out", tmp_path / "small.yaml")
    assert (ending.returncode, "mismatch on sim-graph, which is not a device" in ending.stdout) == (0, True), ending
    assert int(ending.stdout.partition(" elements to ")[2].partition(", in")[0].replace(",", "")) < 600


@pytest.mark.parametrize("case", ["pad_v2/worked_example", "arg_max_grad/d_limit"])
def test_the_program_of_repro(opgold, ge_home, tmp_path, case):
    assert run_one(case).outcome == "pass"
    ending = opgold("repro", case, "--graph", "--out", folder := tmp_path / "repro")
    for name in ("graph_base", "ge_compiler"):
        (ge_home / f"lib64/lib{name}.so").symlink_to("libgraph.so")
    environment = os.environ | {"LD_LIBRARY_PATH": str(ge_home / "lib64")}

    def status(line):
        return subprocess.run(line, shell=True, cwd=folder, env=environment, check=False).returncode

    assert status(ending.stdout.splitlines()[-1]) == 0
    if "pad_v2" in case:
        (folder / "constant_values.bin").write_bytes(bytes(4))
        assert status("./repro") == 1


def test_doctor_on_an_install(opgold, ge_home):
    ending = opgold("doctor")
    text = " ".join(ending.stdout.split())
    assert ending.returncode == 1
    assert all(part in text for part in ("started the simulated GE", "has proto pad_v2 as PadV2", "CANNOT exp as Exp"))


def test_doctor_compiles_the_bridge_against_source_trees(opgold, ge_home, tmp_path, monkeypatch):
    monkeypatch.delenv("ASCEND_HOME_PATH")
    ge, metadef = tmp_path / "ge", tmp_path / "metadef"
    shutil.copytree(ge_home / "include", ge / "inc/external")
    (metadef / "inc/external/graph").mkdir(parents=True)
    tensor = (ge / "inc/external/graph/tensor.h").rename(metadef / "inc/external/graph/tensor.h")
    alone = opgold("doctor", "--headers", ge)
    assert (alone.returncode, "hicann/metadef" in alone.stdout) == (2, True)
    assert opgold("doctor", "--headers", ge, "--headers", metadef).returncode == 0
    tensor.write_text(tensor.read_text().replace("SetOriginFormat", "SetFirstFormat"))
    ending = opgold("doctor", "--headers", ge, "--headers", metadef)
    assert (ending.returncode, "SetOriginFormat" in ending.stdout) == (1, True)


def test_doctor_holds_a_binding_against_its_proto(opgold, tmp_path):
    proto = """REG_OP(ArgMaxGrad).INPUT(var, TensorType::ALL()).INPUT(indices, TensorType::ALL())
        .INPUT(updates, TensorType::ALL()).OUTPUT(y, TensorType::ALL()).REQUIRED_ATTR(dimension, Int)
        .OP_END_FACTORY_REG(ArgMaxGrad)"""
    endings = []
    for text in (proto, proto.replace("dimension", "axis")):
        (folder := tmp_path / str(len(endings)) / "op_graph").mkdir(parents=True)
        (folder / "arg_max_grad_proto.h").write_text(text)
        endings.append(opgold("doctor", "--headers", folder.parent))
    assert [each.returncode for each in endings] == [0, 1]
    assert "it has no attribute dimension" in endings[1].stdout
