"""What the catalogue reaches of upstream: the share of its fixes, and the functions that are left."""

import os
import shutil
import subprocess

import pytest

from benchmarks import reach
from opgold.cli.commands.catalogue import show_operator, write_pages
from opgold.golden.catalogue import upstream
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.catalogue.upstream import Folder, read_table, write_table
from tests.helpers import CATALOGUE, operator_named

HEADER = """
// The size comes from aclnnSubGetWorkspaceSize, which is another folder's.
aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self);
aclnnStatus
aclnnAddNzGetWorkspaceSize(const aclTensor* self);
aclnnStatus aclnnInnerAddGetWorkspaceSize(const aclTensor* self);
"""
BY_FUNCTION, BY_KERNEL, MISSING = "math/plus/op_host/a.cpp", "pad/pad_v2/op_kernel/a.h", "math/odd/op_api/a.cpp"
ELSEWHERE = Folder("other", "math/sub", ("aclnnSub",))


def git(root, *arguments, day="2026-05-01"):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    environment = {"PATH": os.environ["PATH"], "GIT_COMMITTER_DATE": f"{day}T12:00:00+08:00"}
    subprocess.run(["git", "-C", root, *identity, *arguments], env=environment, check=True, capture_output=True)


def commit(root, message, *files, text="", **when):
    for file in (root / name for name in files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text or message, encoding="utf-8")
    git(root, "add", ".")
    git(root, "commit", "-m", message, **when)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = tmp_path_factory.mktemp("reach") / "ops-toy"
    git(root.parent, "init", root)
    commit(root, "fix before the period", "math/plus/op_api/aclnn_add.h", text=HEADER, day="2026-02-28")
    commit(root, "fix documents", "math/plus/docs/aclnnAddNZ.md", "math/odd/docs/aclnnOdd&aclnnInplaceOdd.md")
    commit(root, "Fix a tail", BY_FUNCTION)
    commit(root, "修复越界", BY_KERNEL, MISSING)
    commit(root, "a bug in odd", MISSING)
    commit(root, "fix what only stands in", "pad/v3/op_api/a.h", text="aclnnConstantPadNdGetWorkspaceSize(")
    commit(root, "debug the prefix of Fixpipe\n\n- [ ] Bug修复", BY_FUNCTION)
    commit(root, "another tiling\n\n- [x] Bug修复", BY_FUNCTION)
    commit(root, "fix no operator", "math/plus/tests/ut/op_host/a.cpp", "experimental/math/add/op_host/a.cpp")
    commit(root, "fix a sweep", BY_FUNCTION, *(f"math/op{n}/op_host/a.cpp" for n in range(4)))
    commit(root, "fix after the period", BY_FUNCTION, day="2026-09-01")
    return root


@pytest.fixture
def table(tmp_path, monkeypatch):
    file = tmp_path / "upstream.tsv"
    write_table(file, [ELSEWHERE, Folder("ops-toy", "math/gone", ("aclnnGone",))])
    monkeypatch.setattr(reach, "TABLE", file)
    monkeypatch.setattr(upstream, "TABLE", file)
    return file


def test_the_share_counts_fixes_in_the_folders_of_functions_and_kernels(checkout, table, capsys):
    assert reach.main([str(checkout), "--update", "--op", "add", "--op", "pad_v2"]) == 1
    assert capsys.readouterr().out.splitlines()[2:] == [
        "together: 2 of 4 fixes, 50.0%",
        "with every folder that they change: 1, 25.0%",
        "the most fixed folders that are left:",
        "    1  ops-toy:math/odd aclnnInplaceOdd aclnnOdd",
        "    1  ops-toy:pad/v3 aclnnConstantPadNd",
    ]
    assert reach.main([str(checkout), "--ticked", "--op", "add", "--op", "pad_v2"]) == 0
    assert "together: 3 of 5 fixes, 60.0%" in capsys.readouterr().out


def test_a_stale_table_is_named_and_updated_only_on_request(checkout, table, capsys):
    command, before = [str(checkout), "--ticked", "--op", "add", "--op", "pad_v2"], table.read_bytes()
    assert reach.main(command) == 1
    assert "for:\n  ops-toy:math/gone\n  ops-toy:math/odd\n" in capsys.readouterr().out
    assert table.read_bytes() == before
    assert reach.main([*command, "--update"]) == 0
    assert read_table(table) == [
        Folder("ops-toy", "math/odd", ("aclnnInplaceOdd", "aclnnOdd")),
        Folder("ops-toy", "math/plus", ("aclnnAdd", "aclnnAddNz")),
        Folder("ops-toy", "pad/v3", ("aclnnConstantPadNd",)),
        ELSEWHERE,
    ]


def test_what_cannot_be_measured_is_refused(checkout, table, tmp_path, capsys):
    git(tmp_path, "clone", "--depth=1", checkout.as_uri(), "shallow")
    for arguments, said in [
        ([checkout / "math"], "not the top of a git checkout"),
        ([tmp_path / "shallow"], "--unshallow"),
        ([checkout, "--op", "add", "--since", "2026-07-01"], "no fix in that period"),
    ]:
        with pytest.raises(SystemExit):
            reach.main(list(map(str, arguments)))
        assert said in capsys.readouterr().err


def page(capsys, name, known=CATALOGUE):
    show_operator(known, name)
    return capsys.readouterr().out


def test_a_page_names_the_functions_of_its_folders_that_no_operator_declares(table, tmp_path, capsys):
    by_function = Folder("toy", "math/plus", ("aclnnAdd", "aclnnAddOdd", "aclnnMul"))
    write_table(table, [by_function, Folder("toy", "pad/pad_v2", ("aclnnPadOdd",)), ELSEWHERE])
    assert page(capsys, "add").endswith("|---|---|\n| `toy:math/plus` | aclnnAddOdd |\n")
    assert page(capsys, "pad_v2").endswith("|---|---|\n| `toy:pad/pad_v2` | aclnnPadOdd |\n")
    assert "Upstream folder" not in page(capsys, "sub")
    write_pages(CATALOGUE, tmp_path / "pages")
    assert "aclnnAddOdd" in (tmp_path / "pages/add.md").read_text(encoding="utf-8")


def test_an_own_operator_shows_none(table, tmp_path, capsys):
    """It takes the place of a bundled one, and has that one's function."""
    shutil.copy(CATALOGUE.source_of("npu_format_cast").path, tmp_path)
    write_table(table, [Folder("toy", "math/plus", ("aclnnAdd", "aclnnNpuFormatCast", "aclnnOdd"))])
    assert "aclnnOdd" in page(capsys, "npu_format_cast")
    assert "aclnnOdd" not in page(capsys, "npu_format_cast", Catalogue.of([tmp_path]))


def test_the_packaged_table_has_each_function_that_cann_has():
    """Else run `python -m benchmarks.reach --update` on checkouts of upstream."""
    recorded = {name for folder in read_table(upstream.TABLE) for name in folder.functions}
    apis = (api for name in CATALOGUE.names for api in operator_named(name).apis)
    assert {api.name for api in apis if not api.vendor_only} - recorded == set()
