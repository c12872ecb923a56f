"""A user's own operator: the guide's, the manual's, `--ops`, entry points and `ops`."""

import os
import re
import shlex
from pathlib import Path

import pytest

from opgold.cases.loader.documents import load_file
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import MODELS
from opgold.cli.contract_page import GENERATED_END
from opgold.golden.catalogue.lookup import FOLDERS, Catalogue
from tests.helpers import CATALOGUE, ROOT, files_under, result_rows, spawn
from tests.manual.pages import GUIDES, File, follow, steps_of

MANUAL = re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "docs/declaring.md").read_text(encoding="utf-8"))
GUIDE = steps_of((GUIDES / "add-an-operator.md").read_text(encoding="utf-8"))
DRAFTING = GUIDE[:2]
FILES = {step.name: step for step in GUIDE if isinstance(step, File)}


def save_the_guides_files(folder):
    for file in FILES.values():
        file.save_in(folder)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    save_the_guides_files(folder := tmp_path_factory.mktemp("my work"))
    return folder


def test_its_kernel_can_fail_and_the_rerun_finds_the_operator(followed, tmp_path):
    flags = ["--backend", "sim", "--fault", "overrun", "--case", "scaled_square/base", "--out", tmp_path]
    assert spawn("run", "--ops", "my_ops", *flags, cwd=followed).returncode == 1
    [row] = result_rows(tmp_path).values()
    assert spawn(*shlex.split(row["rerun"])[1:]).returncode == 1
    assert [row["reason"] for row in result_rows(tmp_path / "rerun").values()] == ["overrun"]


@pytest.mark.parametrize(
    ("at", "backend", "right", "wrong"),
    [
        (0, "sim", "weight.float().T", "weight.float().T * 1.01"),
        (1, "cpu", "x.roll(shift, dim)", "x.roll(-shift, dim)"),
        (2, "sim", "self.hypot(other)", "self.hypot(other) * 1.01"),
    ],
)
@pytest.mark.slow
def test_each_operator_of_the_manual_runs_and_a_slip_in_it_fails(tmp_path, at, backend, right, wrong):
    assert [language for language, _ in MANUAL] == ["python", "yaml"] * 3
    (_, source), (_, suite) = MANUAL[2 * at : 2 * at + 2]
    name = suite.split()[1]
    (tmp_path / f"{name}.yaml").write_text(suite)
    for text, status in ((source, 0), (source.replace(right, wrong), 1)):
        (tmp_path / f"{name}.py").write_text(text)
        ended = spawn("run", "--ops", ".", "--op", name, "--backend", backend, "-j", 1, cwd=tmp_path)
        assert (ended.returncode, "(mismatch)" in ended.stdout) == (status, bool(status)), ended.stdout + ended.stderr


def test_the_guides_operator_is_short_and_keeps_the_drafts_declaration(tmp_path):
    follow(DRAFTING, tmp_path)
    source = FILES["my_ops/scaled_square.py"].text.splitlines()[1:]
    draft = (tmp_path / "my_ops/scaled_square.py").read_text()
    assert len(source) < 20
    assert [line for line in draft.splitlines() if not re.search("TODO|#|raise", line)] == [
        line for line in source[1:] if not re.match(r" +(value|return) ", line)
    ]


def test_a_draft_is_not_green(tmp_path):
    follow(DRAFTING, tmp_path)
    ended = spawn("run", "--ops", "my_ops", "--op", "scaled_square", "-j", 1, cwd=tmp_path)
    assert (ended.returncode, "is still to be written" in ended.stdout) == (1, True)


def test_an_entry_point_loads_it(followed, tmp_path):
    [(name, package)] = re.findall(r'(\w+) = "(\w+)"', FILES["pyproject.toml"].text)
    (tmp_path / package).symlink_to(followed / "my_ops")
    (tmp_path / "team-1.dist-info").mkdir()
    (tmp_path / "team-1.dist-info/METADATA").write_text("Name: team\nVersion: 1\n")
    (tmp_path / "team-1.dist-info/entry_points.txt").write_text(f"[opgold.operators]\n{name} = {package}\n")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    listed = spawn("list", "--op", "ScaledSquare", env={**os.environ, "PYTHONPATH": path})
    assert listed.stdout.startswith("scaled_square/base")


def test_an_edit_makes_its_goldens_stale(tmp_path):
    save_the_guides_files(tmp_path)
    command = ["gen", "--case", "scaled_square/base", "--out", tmp_path / "g"]
    environment = {**os.environ, FOLDERS: str(tmp_path / "my_ops")}
    assert "1 written" in spawn(*command, env=environment).stdout
    source = tmp_path / "my_ops/scaled_square.py"
    source.write_text(source.read_text().replace("x * x * scale", "x * x * x * scale"))
    assert "1 rewritten as stale" in spawn(*command, env=environment).stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("@declare.operator", "1 / 0\n@declare.operator", r"scaled_square.py:7: ZeroDivisionError"),
        ("def _(x, ", "def _(y, ", "takes 'y', which is none of out, scale, x"),
        ("    rules=", '    name="other",\n    rules=', "with the name 'scaled_square'"),
        ("declare.FLOATS", '{"Ascend950": declare.FLOATS}', "unknown SoC 'Ascend950'"),
    ],
)
def test_a_slip_in_a_declaration_is_named(followed, tmp_path, opgold, old, new, cause):
    (tmp_path / "scaled_square.py").write_text((followed / "my_ops/scaled_square.py").read_text().replace(old, new))
    ended = opgold("ops", "--ops", tmp_path)
    assert ended.returncode == 2
    assert re.search(cause, ended.stderr)


def test_an_operator_replaces_a_bundled_one_of_its_name(followed, tmp_path, opgold):
    """The bundled models have calls of gelu, and its stored case is judged without --ops too."""
    for suffix in ("py", "yaml"):
        text = (followed / f"my_ops/scaled_square.{suffix}").read_text()
        (tmp_path / f"gelu.{suffix}").write_text(text.replace("scaled_square", "gelu"))
    assert re.search(r"gelu +aclnnScaledSquare \(yours, in place", opgold("ops", "--ops", tmp_path).stdout)
    assert list(load_file(MODELS / "bert_base.yaml", Selection(ops=["gelu"])))
    assert not list(load_file(MODELS / "bert_base.yaml", Selection(Catalogue.of([tmp_path]), ops=["gelu"])))
    assert opgold("gen", "--ops", tmp_path, "--case", "gelu/base", "--out", tmp_path / "g").returncode == 0
    ended = opgold("check", tmp_path / "g/gelu/base", tmp_path / "g/gelu/base/out.bin")
    assert (ended.returncode, "give --ops" in ended.stdout) == (0, True)
    drafted = opgold("new", "tanh", "--header", followed / "aclnn_scaled_square.h", "--out", tmp_path / "new")
    assert (drafted.returncode, "place of the bundled operator tanh" in drafted.stdout) == (0, True)


def test_two_of_a_users_operators_may_not_share_a_name(tmp_path, opgold):
    for name in ("my_op", "myop"):
        (tmp_path / f"{name}.py").write_text("OPERATOR = None")
    assert "there is an operator of that name already" in opgold("list", "--ops", tmp_path).stderr


def test_ops_lists_a_name_on_each_line(opgold):
    assert tuple(line.split()[0] for line in opgold("ops").stdout.splitlines()) == CATALOGUE.names


def test_the_manual_is_up_to_date(tmp_path, opgold):
    """Else run `make docs`. A page that someone has written keeps its text, and gets its end anew."""
    manual, end = files_under(ROOT / "docs/operators"), GENERATED_END.encode()
    for name in CATALOGUE.names:
        if not (page := manual[Path(f"{name}.md")]).startswith(b"<!--"):
            assert end in page, name
            (tmp_path / f"{name}.md").write_bytes(page.partition(end)[0] + end + b"\nan outdated table\n")
    assert opgold("ops", "--pages", tmp_path).returncode == 0
    assert [name for name, page in files_under(tmp_path).items() if page != manual[name]] == []
