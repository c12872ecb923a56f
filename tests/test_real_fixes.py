"""The benchmark of upstream's fixes. Scoring the tiers takes minutes, and is `make fixes`."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import benchmarks.fixes
import opgold
from benchmarks.fixes.scoring import PARTS, met_by, triggers_of
from benchmarks.fixes.trigger import Call

TRIGGERS = {name: each for part in PARTS for name, each in triggers_of(part).items()}


@pytest.mark.parametrize("name", TRIGGERS)
def test_a_case_file_can_meet_each_trigger(name):
    trigger = TRIGGERS[name]
    case = trigger.example_case()
    assert re.fullmatch(r"ops-(nn|math) [0-9a-f]{9}", trigger.commit)
    assert trigger.is_for(case)
    assert trigger.holds(Call(case, as_run=False))


def test_each_fix_counts_once():
    commits = [each.commit for each in TRIGGERS.values()]
    assert len(set(commits)) == len(commits)
    files = Path(benchmarks.fixes.__file__).parent.glob("*/*.py")
    assert sum(file.read_text(encoding="utf-8").count("\n@trigger(") for file in files) == len(commits)  # no name twice


def test_a_trigger_is_not_met_by_another_call_or_on_another_soc():
    name = "read/zero_count_ends_a_buffer"
    triggers, example = {name: TRIGGERS[name]}, TRIGGERS[name].example_case()
    base = opgold.load_cases(ops=["repeat_interleave"])[0]
    found = [list(met_by(case, triggers)) for case in (example, base, replace(example, soc="ascend910b"))]
    assert found == [[name], [], []]
