"""Past a limit, the refusal is one clear line, and takes little memory and time."""

import json
import resource
import zipfile

import pytest

from opgold.system import limits
from tests.helpers import spawn

BASE = "op: arg_max_grad\nbase: {dtype: int8, shape: [2]}\n"
HEADER = "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes\n"


def chained(first, link, count):
    return f"a0: &a0 {first}\n" + "".join(f"a{n}: &a{n} {link.replace('?', f'*a{n - 1}')}\n" for n in range(1, count))


def sparse(path):
    with path.open("wb") as file:
        file.truncate(2**36)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(limits.WORKBOOK_BYTES + 1))


BEYOND = {
    "size.yaml": (sparse, "larger than the limit of 32 MiB"),
    "size.csv": (sparse, "larger than the limit of 32 MiB"),
    "size.json": (sparse, "larger than the limit of 32 MiB"),
    "size.xlsx": (zip_bomb, "unpacked, it is larger than the limit"),
    "nesting.yaml": ("op: " + "[" * 10**6, "nest"),
    "nesting_by_aliases.yaml": (chained("[1]", "[?]", 5000), "nested more than 64 deep, with aliases"),
    "nesting.json": ("[" * 10**6, "not valid JSON"),
    "aliases.yaml": (chained("[1]", "[?, ?, ?, ?]", 40), "4,000,000 values"),
    "merges.yaml": (chained("{a: 1}", "{<<: [?, ?, ?, ?]}", 25), "4,000,000 values"),
    "long_texts.yaml": (chained("x" * 9999, "[?, ?, ?, ?]", 9), "4,000,000 values"),
    "text.yaml": ("op: " + "1" * 10**6, "longer than the limit of 10,000 characters"),
    "cases.yaml": ("---\n".join([BASE + "vary: {dimension: 1..10000}\n"] * 1000), "limit of 200,000 cases"),
    "span.yaml": (BASE + "vary: {dimension: 1..99999999999}\n", "the limit is 10000"),
    "cases.csv": (HEADER + "a\n" * 10**6, "limit of 200,000 cases"),
    "lines.csv": (HEADER + "\n" * 10**7, "limit of 4,000,000 lines"),
    "cases.json": (json.dumps([{}] * 10**6), "limit of 200,000 cases"),
    "rank.yaml": (BASE.replace("[2]", str([1] * 10**4)), "at most 25"),
    "elements.yaml": (BASE.replace("[2]", "[100000, 100000, 100000], indices: first"), "17,592,186,044,416 elements"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize("name", BEYOND)
def test_a_file_beyond_a_limit(name, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # its buffers count as data
    (content, message), path = BEYOND[name], tmp_path / name
    content(path) if callable(content) else path.write_text(content)
    ending = spawn("gen", path, "--out", tmp_path / "out", preexec_fn=capped)
    assert (ending.returncode, ending.stderr.count("\n"), message in ending.stderr) == (2, 1, True), ending.stderr[:500]
    assert len(ending.stderr) < 500
    assert list(tmp_path.iterdir()) == [path]


def test_the_last_count_of_cases_within_the_limit_loads(opgold, suite, monkeypatch):
    path = suite(BASE + "vary: {rank: 1..4}\n")
    statuses = []
    for most in (5, 4):
        monkeypatch.setattr(limits, "CASES", most)
        statuses.append(opgold("list", path).returncode)
    assert statuses == [0, 2]


def test_a_cell_beyond_the_limit_costs_its_row(opgold, suite):
    rows = [f'{name},abs,"(({"2," * count}),)",float16,"((2,),)",float16\n' for name, count in (("a", 2**20), ("b", 1))]
    ending = opgold("list", suite(HEADER + "".join(rows), "table.csv"))
    assert (ending.returncode, "abs/b" in ending.stdout, "longer than the limit" in ending.stderr) == (1, True, True)
