"""Installed as npusim or as mssanitizer. Each has the bad habits of the real one, and checks its arguments."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def npusim():
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["record"])
    parser.add_argument("app", type=Path)
    parser.add_argument("-s", "--soc-version", required=True)
    parser.add_argument("-o", "--output", type=Path, default=Path())
    given = parser.parse_args()
    (folder := given.output / f"npusim_20260801_{given.app.name}").mkdir(parents=True)
    subprocess.Popen(["sleep", "1000"], start_new_session=True, env={**os.environ, "LEFT_BEHIND_BY": __file__})
    with (folder / "npusim.log").open("w") as log:
        environment = {**os.environ, "CRASH_IN_TEARDOWN": "1"}
        command = ["bash", "-c", f"{given.app}; true"]
        subprocess.run(command, cwd=given.app.parent, env=environment, stdout=log, stderr=log, check=False)


def mssanitizer():
    """It writes its log only at its end."""
    parser = argparse.ArgumentParser()
    parser.add_argument("-t", "--tool", action="append")
    parser.add_argument("--log-file", type=Path)
    parser.add_argument("program", nargs="+")
    given = parser.parse_args()
    with tempfile.NamedTemporaryFile("r") as events:
        subprocess.run(given.program, env={**os.environ, "KERNEL_EVENTS": events.name}, check=False)
        text = "".join(_lines(events.read().splitlines()))
    given.log_file.write_text(text) if given.log_file else print(text, end="")


def _lines(events):
    has_errors = False
    for event in events:
        word, _, kernel = event.partition(" ")
        if word == "started":
            yield f"[mssanitizer] Start memcheck sanitizer on kernel {kernel}\n" * 2
        elif word == "finished":
            verdict = "See all detected errors above." if has_errors else "No error detected."
            yield f"[mssanitizer] Start memcheck sanitizer on kernel {kernel}\n"
            yield f"[mssanitizer] Sanitizer finished on kernel {kernel}. {verdict}\n"
        else:
            yield f"====== ERROR: {event}\n======    at 0x12c0 on GM in PadV2_7\n======    #0 pad_v2.cpp:18:5\n\n"
        has_errors = word not in ("started", "finished")


{"npusim": npusim, "mssanitizer": mssanitizer}[Path(sys.argv[0]).name]()
