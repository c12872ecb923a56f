import shlex
from pathlib import Path

import pytest

from opgold.runners.cann.wrap.command import command_for, words_of
from opgold.runners.cann.wrap.sanitizer_log import SanitizerLog
from opgold.runners.cann.wrap.wrapping import Wrapping
from opgold.runners.observation import Diagnosis, Observation


@pytest.mark.parametrize(
    ("typed", "started"),
    [
        ("npusim", "npusim record APP -s Ascend950 -o OUT"),
        ("/c/cannsim record --output=d -g -s X --", "/c/cannsim record APP -g -s X -o OUT"),
        ("python3 /c/npusim record -u", "python3 /c/npusim record APP -s Ascend950 -o OUT"),
        ("A=1 mssanitizer", "env A=1 mssanitizer --log-file=LOG -- APP"),
        ("mssanitizer -t racecheck --log-file npusim --", "mssanitizer -t racecheck --log-file=LOG -- APP"),
        ("mssanitizer --log-file=f taskset -c 1", "mssanitizer --log-file=LOG -- taskset -c 1 APP"),
        ("mssanitizer -- npusim", "mssanitizer --log-file=LOG -- npusim record APP -s Ascend950 -o OUT"),
        ("./run_npusim.sh", "./run_npusim.sh APP"),
        ("valgrind --tool=memcheck --log-file=f", "valgrind --tool=memcheck --log-file=f APP"),
        ("sh -c '{} 2>f'", "sh -c 'APP 2>f'"),
    ],
)
def test_each_tool_gets_the_worker_in_its_own_way(typed, started):
    assert shlex.join(command_for(words_of(typed), ["APP"], Path("LOG"), Path("OUT"))) == started


def test_a_simulator_is_known_by_its_words():
    assert Wrapping.of(["msprof", "op", "simulator"]).simulator == "msprof op simulator"
    assert not Wrapping.of(["msprof", "op", "--output=npusim"]).simulator


START = "[mssanitizer] Start memcheck sanitizer on kernel k\n"
CLEAN = "[mssanitizer] Sanitizer finished on kernel k. No error detected.\n"
DIRTY = "[mssanitizer] Sanitizer finished on kernel k. See all detected errors above.\n"


def verdict(text, launches=1, **more):
    seen = SanitizerLog(text, **more).applied(Observation(), launches)
    return (found.outcome, found.reason) if (found := seen.diagnosis or seen.doubt) else None


@pytest.mark.parametrize(
    ("heading", "reason"),
    [
        ("ERROR: illegal read of size 224", "illegal_read"),
        ("ERROR: illegal write of size 4", "illegal_write"),
        ("WARNING: out of bounds of size 256", "out_of_bounds"),
        ("ERROR: misaligned access of size 13", "misaligned_access"),
        ("ERROR: uninitialized read of size 224", "uninitialized_read"),
        ("ERROR: Potential WAW hazard detected at UB in k on device 0:", "race"),
        ("WARNING: Unpaired set_flag instructions detected", "unpaired_sync"),
        ("ERROR: LeakCheck: detected memory leaks", "sanitizer_error"),
    ],
)
def test_a_finding_fails_its_case_whatever_follows(heading, reason):
    for closing in (DIRTY, CLEAN, ""):
        assert verdict(f"====== {heading}\n======    at 0x6 on UB in k\n{closing}") == ("fail", reason)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (START + CLEAN, None),
        ("\ufeff\x1b[32m" + CLEAN.replace("k. ", "k.\r\n"), None),
        (CLEAN + "====== WARNING: Unused memory of 8192 byte(s)\n", None),
        (DIRTY, ("fail", "sanitizer_error")),
        ("", ("skip", "unchecked")),
        (START, ("error", "unchecked")),
        (START + CLEAN + START, ("error", "unchecked")),
        (CLEAN + CLEAN[:-15], ("error", "unchecked")),
        ("[mssanitizer] No active sanitizer tool on kernel k.\n" + CLEAN, ("skip", "unchecked")),
        (
            "[mssanitizer] WARN: racecheck is not supported, thus it's temporarily ignored.\n" + CLEAN,
            ("skip", "unchecked"),
        ),
    ],
)
def test_only_a_whole_clean_log_lets_a_case_pass(text, expected):
    assert verdict(text) == expected


def test_each_launch_needs_a_closing_line_and_the_sanitizer_its_end():
    assert verdict(CLEAN * 2, launches=3) == verdict(CLEAN * 3, 2, was_cut_off=True) == ("error", "unchecked")
    assert verdict(CLEAN * 4, 2, was_cut_off=True) is None  # it has crashed only in its teardown
    assert verdict("", launches=0) is None


def test_an_error_outranks_a_warning_and_opgolds_own_failure_both():
    log = SanitizerLog("====== WARNING: out of bounds of size 8\n" + "====== ERROR: illegal write of size 4\n" * 2)
    assert log.failure.reason == "illegal_write"
    assert "illegal write of size 4 (1 of 2); and out of bounds" in log.failure.message
    found = log.applied(Observation(diagnosis=Diagnosis("fail", "overrun", "y")), 1).diagnosis
    assert (found.reason, found.message) == ("overrun", f"y; {log.failure.message}")
