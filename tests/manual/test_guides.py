"""The README and the guides do what they say, in both languages."""

import re
from dataclasses import replace

import pytest

from tests.helpers import ROOT, result_rows
from tests.manual.pages import (
    ENGLISH,
    GUIDES,
    Command,
    File,
    calls_in,
    chinese,
    follow,
    parse,
    run,
    steps_of,
    tokens_of,
)

QUICK = ("README", "make-goldens")
NIGHTLY = GUIDES / "run-every-night.md"
IN_CHINESE = " --lang zh"
FULL_WIDTH = "[\u3000-\u303f\uff00-\uffef\u2018-\u201d]"
HAN = "[\u4e00-\u9fff]"
each_page = pytest.mark.parametrize("page", ENGLISH, ids=lambda page: page.stem)


def steps_in(page):
    return steps_of(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page", [pytest.param(page, id=page.stem, marks=() if page.stem in QUICK else pytest.mark.slow) for page in ENGLISH]
)
def test_a_reader_sees_what_the_page_shows(page, tmp_path):
    (folder := tmp_path / "my work").mkdir()
    follow(steps_in(page), folder)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("console\n$ opgold list --case exp/base --no-such-flag\n...", "does not show its status 2"),
        ("console\n$ opgold list --case exp/base\nexp/base  reject...", "It prints:\nexp/base +ok"),
        ("console\n$ seq 3\n1\n3", "It prints"),
        ("console\n$ seq 3\n...\n2", "It prints"),
        ("console\n$ true\n$ echo $?\n1", "It prints:\n0"),
        ("sh needs=npu\nopgold run --backend aclnn --no-such-flag || exit", "No such option"),
        ("sh needs=npu\n0 1 * * * bash /srv/nightly.sh --no-such-flag >> log", "No such option"),
        ("sh needs=install\nmake no-such-target", "non-zero exit status"),
        ("sh\nopgold list", "has no mark"),
    ],
)
def test_a_wrong_page_fails(block, complaint, tmp_path):
    with pytest.raises(Exception, match=complaint):
        follow(steps_of(f"```{block}\n```"), tmp_path)


@pytest.mark.slow
def test_the_nightly_script_skips_an_interrupted_baseline_and_leaves_no_old_trend(tmp_path):
    [script] = (step for step in steps_in(NIGHTLY) if isinstance(step, File))
    script.save_in(tmp_path)

    def night(day, flags=""):
        flags = f"--backend sim -j 1 --case pad_v2/base --explain 0 {flags}"
        return run(f"NIGHT=2026-01-0{day} bash nightly.sh {flags}", tmp_path)[0]

    assert night(1) == 0
    (tmp_path / "nights/2026-01-02").mkdir()
    (tmp_path / "nights/2026-01-02/results.csv").write_text("pad_v2/base,skip,not_run,\n")
    assert night(3, "--fault overrun") == 1
    assert result_rows(tmp_path / "nights/2026-01-03")["pad_v2/base"]["change"] == "new_failure"
    (tmp_path / "trend").mkdir(exist_ok=True)
    assert (night(4, "--no-such-flag"), (tmp_path / "trend").exists()) == (2, False)


@each_page
def test_the_chinese_page_has_the_same_commands_code_and_output(page):
    def without_comments(step):
        return replace(step, text=re.sub(r"(?m) {2,}# .*", "", step.text))

    def in_english(step):
        return replace(step, text=step.text.replace(IN_CHINESE, ""))

    translated = [without_comments(in_english(step)) for step in steps_in(chinese(page))]
    assert translated == list(map(without_comments, steps_in(page)))


@each_page
def test_the_chinese_page_makes_its_reports_in_chinese(page):
    for step in steps_in(chinese(page)):
        if isinstance(step, File) and not step.name.endswith(".sh"):
            continue
        for words in calls_in(step.text, "opgold"):
            makes_report = words[1] in ("run", "merge", "report") and "--write-known-failures" not in words
            assert (IN_CHINESE in " ".join(words)) == makes_report, words
        if not isinstance(step, File):
            parse(step.text)


@each_page
def test_chinese_prose_has_full_width_punctuation_and_code_has_none(page):
    blocks = tokens_of(chinese(page).read_text(encoding="utf-8"))
    for token in [*blocks, *(child for block in blocks for child in block.children or ())]:
        if token.type in ("fence", "code_inline"):
            assert not re.search(FULL_WIDTH, token.content), token.content
        elif token.type == "text":  # `**` stays in the text where full-width punctuation keeps it from being bold
            assert not re.search(rf"{HAN}[,.:;?!()]|[,:;?!()] ?{HAN}|\*\*", token.content), token.content


def test_ci_calls_the_test_command_of_the_readme():
    shown = [step.text for step in steps_in(ROOT / "README.md") if not isinstance(step, Command)]
    for script in ("".join(shown), (ROOT / ".ci/run").read_text(encoding="utf-8")):
        assert re.search(r"(?m)^make test\s", script)
