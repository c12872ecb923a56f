"""Status 2 and one message, with file, line, field and the nearest valid name."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opgold.golden.spec.traits import traits_of
from opgold.system.errors import InputError
from tests.helpers import ROOT, load, own_cases

GOOD = """\
op: pad_v2
base: {dtype: float16, shape: [4]}
vary:
  rank: [2]
cases:
  small:
    x:
      dtype: int8
      shape: [2]
    paddings: {dtype: int32, values: [1, 1]}
"""
BOMB = "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9 if n else ''}1]\n" for n in range(12))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("op: pad_v2", "op: pad_v3", "1: op: unknown operator 'pad_v3'; did you mean 'pad_v2'?"),
        ("op: pad_v2\n", "", "1: missing 'op'"),
        ("vary:", "vray:", "3: vray: unknown key 'vray'; did you mean 'vary'?"),
        ("rank:", "rnak:", "4: vary.rnak: unknown key 'rnak'; did you mean 'rank'?"),
        ("paddings:", "padding:", "10: cases.small.padding: unknown key 'padding'; did you mean 'paddings'?"),
        ("shape: [2]", "shpae: [2]", "9: cases.small.x.shpae: unknown key 'shpae'; did you mean 'shape'?"),
        ("int8", "itn8", "8: cases.small.x.dtype: unknown dtype 'itn8'; did you mean 'int8'?"),
        ("float16", "flaot16", "2: base.dtype: unknown dtype 'flaot16'; did you mean 'float16'?"),
        ("rank: [2]", "constant: [omited]", "4: vary.constant[0]: unknown value 'omited'; did you mean 'omitted'?"),
        ("shape: [2]", "dtype: int8", "9: cases.small.x.dtype: duplicate key 'dtype', first on line 8"),
        ("cases:", "cases:\n  small: {}", "7: cases.small: duplicate key 'small', first on line 6"),
        ("small:", "base:", "6: duplicate case id 'pad_v2/base', first at"),
        ("rank: [2]", "rank: [2, 2]", "4: duplicate case id 'pad_v2/rank-2'"),
        ("small:", "../../small:", "6: cases.../../small: the name '../../small' cannot be a folder inside"),
        ("small:", "/tmp/small:", "cannot be a folder inside"),
        ("small:", "'..':", "cannot be a folder inside"),
        ("small:", "a\\b:", "cannot be a folder inside"),
        ("small:", '"a\\0b":', "control character"),
        ("small:", "n" * 300 + ":", "longer than 200 bytes"),
        ("vary:", "group: ../up\nvary:", "3: group: the name '../up' cannot be a folder inside"),
        ("rank: [2]", "rank: {../up: 2}", "4: vary.rank.../up: the name"),
        ("shape: [2]", "values: [1, .nan]", "9: cases.small.x.values[1]: int8 has no nan"),
        ("shape: [2]", "shape: [2]\n      range: [0, inf]", "10: cases.small.x.range: int8 has no inf"),
        (
            "shape: [2]",
            "shape: [2]\n      range: [0, 1]\n      include: [nan]",
            "11: cases.small.x.include: int8 has no nan",
        ),
        ("shape: [2]", "shape: [2]\n      range: [3, 1]", "runs backwards"),
        ("shape: [2]", "values: [1, 128]", "128 does not fit int8"),
        ("shape: [2]", "values: [1.5]", "1.5 is not a whole number"),
        ("shape: [2]", "values: [1j]", "1j is complex"),
        ("shape: [2]", "values: [no]", "expected a number, not 'no'"),
        ("shape: [2]", "values: [[1, 2], [3]]", "values[1]: this row has 1 items, but the first has 2"),
        ("shape: [2]", "shape: [2]\n      values: [1]", "the values have shape [1], but `shape` is [2]"),
        ("int8\n      shape: [2]", "float16\n      values: [70000]", "70000 does not fit float16"),
        ("int8\n      shape: [2]", "float4_e2m1\n      values: [9, 9]", "9 does not fit float4_e2m1"),
        ("int8\n      shape: [2]", "float8_e4m3fn\n      values: [inf]", "float8_e4m3fn has no inf"),
        ("int8\n      shape: [2]", "float16\n      values: [1, 1e-10]", "values[1]: 1e-10 is too small for float16"),
        ("int8\n      shape: [2]", "float64\n      values: [1e-400]", "1e-400 is too small for any dtype"),
        ("shape: [2]", "shape: [2]\n      normal: [1000, 1]", "1000 does not fit int8"),
        ("shape: [2]", "values: [1:30]", "expected a number, not '1:30'"),
        ("shape: [2]", "values: [1_0]", "expected a number, not '1_0'"),
        ("shape: [4]", "shape: (4, 2)", "lists take square brackets"),
        ("shape: [4]", "shape: (4,)", "lists take square brackets"),
        ("rank: [2]", "shape: [(4, 2), (3, 1)]", "lists take square brackets"),
        ("rank: [2]", "rank: (1, 2)", "lists take square brackets"),
        ("float16, shape", "float16\N{FULLWIDTH COMMA} shape", "full-width comma"),
        ("shape: [4]", "shape\N{FULLWIDTH COLON}[4]", "full-width colon"),
        ("      dtype: int8", "      dtype\N{FULLWIDTH COLON}int8", "full-width colon"),
        ("      shape: [2]", "      shape\N{FULLWIDTH COLON} [2]", "full-width colon"),
        ("  small:", "  small\N{FULLWIDTH COLON}", "full-width colon"),
        (
            "shape: [2]",
            "shape: \N{LEFT BLACK LENTICULAR BRACKET}2\N{RIGHT BLACK LENTICULAR BRACKET}",
            "full-width bracket",
        ),
        ("dtype: float16", "dtype:float16", "a colon needs a space"),
        ("shape: [2]", "shape: [010]", "9: cases.small.x.shape[0]: 010 has a leading zero"),
        ("shape: [2]", "shape: [-2]", "9: cases.small.x.shape[0]: it should be greater than or equal to 0"),
        ("shape: [2]", "shape: [true]", "expected a whole number, not True"),
        ("shape: [2]", "shape: (2, 3)", "lists take square brackets"),
        ("shape: [2]", "shape: [2\N{FULLWIDTH COMMA}3]", "full-width comma"),
        ("shape: [2]", "shape: [9223372036854775807]", "does not fit int64"),
        ("      shape", "\tshape", "which has a tab"),
        ("op: ", "op:\N{NO-BREAK SPACE}", "which has a no-break space"),
        ("op: ", "op\N{FULLWIDTH COLON}", "which has a full-width colon"),
        ("op:", "```yaml\nop:", "near '```yaml'"),
        ("shape: [2]", "shape: ['2']", "expected a whole number, not the text '2'"),
        (GOOD, "# nothing\n", "1: the file is empty"),
        (GOOD, "op: pad_v2\ncases: {}", "2: cases: there is no case"),
        ("int8", "!!python/name:os.system", "8: tags are not supported"),
        ("shape: [2]", "shape: " + "[" * 100, "nested more than 64 deep"),
        ("shape: [2]", "shape: &loop [*loop]", "*loop contains itself"),
        ("vary:", BOMB + "vary:", "with aliases expanded"),
        ("[1, 1]", "[-3, 1]", "6: cases.small: breaks rule 'crop_within_axis'"),
        ("small:", "small:\n    expect: reject", "7: cases.small.expect: the case breaks no rule"),
        ("small:", "small:\n    expect: rejected", "did you mean 'reject'?"),
        (
            "[1, 1]}",
            "[1]}\n    expect: reject\n    rule: max_rank",
            "should break 'max_rank' alone, but breaks rule 'paddings_count'",
        ),
        ("small:", "small:\n    tolerance: {upl: 2}", "did you mean 'ulp'?"),
        ("small:", "small:\n    tolerance: {ulp: 0.5}", "7: cases.small.tolerance.ulp: it should be greater"),
        ("shape: [4]", "shape: []", "2: base: the base breaks rule 'min_rank'"),
        ("rank: [2]", "rank: all", "`all` is for factors with a fixed set"),
        ("rank: [2]", "rank: 9..1", "there is no level"),
        ("rank: [2]", "rank: 20..30", "less than or equal to 25"),
        ("rank: [2]", "constant: [1e9]", "4: vary.constant[0]: 1e+09 does not fit float16"),
    ],
)
def test_a_faulty_file(opgold, suite, tmp_path, old, new, message):
    assert old in GOOD
    path = suite(GOOD.replace(old, new))
    ending = opgold("gen", path, "--out", tmp_path / "out")
    assert (ending.returncode, ending.stdout, ending.stderr.count("\n")) == (2, "", 1)
    assert ending.stderr.startswith(f"opgold: error: {path}:")
    assert message in ending.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_the_file_that_the_faults_are_planted_in_is_good(opgold, suite):
    assert opgold("list", suite(GOOD)).returncode == 0


def test_another_encoding_is_named(opgold, suite):
    ending = opgold("list", suite(f"{GOOD}# 注释\n".encode("gbk")))
    assert (ending.returncode, "suite.yaml:11: not UTF-8" in ending.stderr) == (2, True)


def test_a_duplicate_id_across_files_names_both(opgold, suite):
    ending = opgold("list", suite(GOOD, "a.yaml"), suite(GOOD, "b.yaml"))
    assert (ending.returncode, "a.yaml:2" in ending.stderr, "b.yaml:2" in ending.stderr) == (2, True, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("list missing.yaml", "missing.yaml: no such file"),
        ("list .", "no .yaml file"),
        ("list --op conv2", "did you mean 'conv2d'?"),
        ("list --soc ascend95", "did you mean 'ascend950'?"),
        ("list --tier nightyl", "did you mean 'nightly'?"),
        ("list --case pad_v2/bsae", "did you mean 'pad_v2/base'?"),
        ("list -k nothing_like_it", "no case is selected"),
        ("gen --op arg_max_grad --soc ascend310p", "ascend310p has none of the selected operators"),
        ("gen -j 0", "--jobs"),
        ("verify .", "no stored case"),
        ("verify missing", "missing: No such file"),
        ("check . y.bin", "manifest.json does not exist"),
        ("compare a.bin b.bin --dtype float16", "b.bin: No such file"),
        ("compare a.bin b.bin --dtype flaot16", "did you mean 'float16'?"),
        ("run --backend aclnn", "ASCEND_HOME_PATH is not set"),
        ("run --fault crash", "add --backend sim"),
        ("run --backend sim --fault crahs", "crash                      phase 1 segfaults"),
        ("run --backend sim --fault crash=pad_v2/bsae", "matches none of the selected cases"),
        ("run --devices 0-7", "no meaning on the cpu backend"),
        ("run --backend sim --devices 3-1", "such as 0-3,6"),
        ("run --backend sim --devices 0\N{FULLWIDTH COMMA}1", "a full-width comma"),
        ("run --timeout 0", "--timeout takes seconds"),
        ("run --timeout nan", "--timeout takes seconds"),
        ("run --repeat 0", "--repeat takes a count"),
        ("run --backend cpus", "did you mean 'cpu'?"),
        ("run --policy loose", "unknown policy"),
        ("run --data missing", "missing: no such folder"),
    ],
)
def test_bad_usage(opgold, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    ending = opgold(*arguments.split())
    assert (ending.returncode, message in ending.stderr) == (2, True), ending.stderr
    assert list(tmp_path.iterdir()) == []


JUNK = ["", "~", "-1", "0", "[]", "{}", "[[]]", "all", "1..3", "nan", "1e99", "[0]", "{a: 1}", "x", "9" * 30, "*", ":"]


@given(st.sampled_from(sorted((ROOT / "cases/suites").rglob("*.yaml"))), st.sampled_from(JUNK), st.data())
def test_a_damaged_file_loads_or_is_refused_in_one_line(path, junk, data):
    lines = path.read_text(encoding="utf-8").split("---")[0].splitlines()[:24]
    at = data.draw(st.sampled_from([at for at, line in enumerate(lines) if ": " in line]))
    key, _, value = lines[at].partition(": ")
    words = value.split(" ")
    words[data.draw(st.integers(0, len(words) - 1))] = junk + ","
    lines[at] = f"{key}: {data.draw(st.sampled_from([junk, f'[{junk}]', ' '.join(words)]))}"
    try:
        outcome = f"{len(load(chr(10).join(lines)))} cases"
    except InputError as error:
        outcome = str(error)
    assert "\n" not in outcome
    is_not_core = any("tier: " in line for line in lines) and outcome.startswith("no case is selected")
    assert outcome.endswith(" cases") or "suite.yaml:" in outcome or is_not_core


def test_help_groups_each_command_with_its_whole_description(opgold):
    groups = opgold("--help").stdout.split("Show this message and exit.\n")[1].strip().split("\n\n")
    entries = [entry for group in groups for entry in re.split(r"\n  (?=\S)", group)[1:]]
    assert (len(groups), len(entries)) == (6, 20)
    assert [entry for entry in entries if not entry.endswith(".") or entry.endswith("...")] == []


def test_a_negative_case_on_a_soc_without_its_operator_has_traits():
    cases = [case for case in own_cases("softmax_backward", "ascend310b") if case.expect == "reject"]
    assert all(any("broken rule" in flag for flag in traits_of(case).flags) for case in cases)
    assert cases
