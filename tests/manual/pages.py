"""The README and the guides, read as steps to follow. docs/development.md describes the kinds of block."""

import doctest
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from itertools import takewhile

import typer
from markdown_it import MarkdownIt

from opgold.cli import _app
from tests.helpers import OPGOLD, ROOT

GUIDES = ROOT / "docs/guides"
ENGLISH = [ROOT / "README.md", *sorted(page for page in GUIDES.glob("*.md") if not page.name.endswith(".zh.md"))]
SHOW_STATUS = "echo $?"
_NAME_OF_FILE = re.compile(r"(?:#!.*\n)?(?:#|//) (\S+\.\w+)\n")
_MARKDOWN = MarkdownIt("commonmark").enable("table")


@dataclass(frozen=True)
class File:
    name: str
    text: str

    def save_in(self, folder):
        (folder / self.name).parent.mkdir(exist_ok=True)
        (folder / self.name).write_text(self.text, encoding="utf-8")


@dataclass(frozen=True)
class Command:
    text: str
    output: str


@dataclass(frozen=True)
class NotRun:
    """Shell commands that need an NPU or an installation."""

    text: str


def chinese(page):
    return page.with_suffix(".zh.md")


def tokens_of(text):
    return _MARKDOWN.parse(text)


def steps_of(text):
    return [step for token in tokens_of(text) if token.type in ("fence", "code_block") for step in _steps_in(token)]


def _steps_in(block):
    if block.info in ("sh needs=npu", "sh needs=install"):
        return [NotRun(block.content)]
    if block.info == "console":
        before, *parts = re.split(r"(?m)^\$ (.*)\n", block.content)
        assert not before, f"line {block.map[0] + 1}: this output has no command"
        return list(map(Command, parts[::2], parts[1::2]))
    named = _NAME_OF_FILE.match(block.content)
    assert named, f"line {block.map[0] + 1}: this block is no file and no console, and has no mark `needs=`"
    return [File(named[1], block.content)]


def follow(steps, folder):
    """Does what a reader would, and fails where the page says anything else than what happens."""
    status = 0
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if isinstance(step, File):
            step.save_in(folder)
        elif isinstance(step, NotRun):
            parse(step.text)
        else:
            status, output = run(f"(exit {status}); {step.text}", folder)
            assert shows(step.output, output), f"$ {step.text}\nThe page shows:\n{step.output}\nIt prints:\n{output}"
            is_shown = isinstance(following, Command) and following.text == SHOW_STATUS
            assert not status or is_shown, f"$ {step.text}\nThe page does not show its status {status}:\n{output}"


def run(command, folder):
    environment = os.environ | {
        "PATH": f"{OPGOLD.parent}{os.pathsep}{os.environ['PATH']}",
        "LC_COLLATE": "C",
        "OPGOLD_EXPLAIN": "300",  # so that a busy machine confirms the same triggers
    }
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    ended = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, text=True, timeout=900, **streams)
    return ended.returncode, ended.stdout


def shows(shown, output):
    return doctest.OutputChecker().check_output(shown, re.sub(r"(?m) +$", "", output), doctest.ELLIPSIS)


def parse(script):
    """Runs nothing. bash reads the script, opgold its own command lines, and make looks for its targets."""
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    for words in calls_in(script, "opgold", "nightly.sh"):
        program, *arguments = words
        arguments = arguments if program == "opgold" else ["run", *arguments]
        commands = typer.main.get_command(_app(arguments)).commands
        commands[arguments[0]].make_context(arguments[0], arguments[1:])
    for words in calls_in(script, "make"):
        subprocess.run([*words, "--dry-run"], cwd=ROOT, stdout=subprocess.DEVNULL, check=True)


def calls_in(script, *programs):
    """The words of each call of these programs, up to the next operator of the shell."""
    for line in re.sub(r"\$\([^()]*\)", "SUBSTITUTED", script).replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        for at, word in enumerate(words):
            if word.rpartition("/")[2] in programs:
                yield list(takewhile(lambda word: word[0] not in "|&>;", words[at:]))
