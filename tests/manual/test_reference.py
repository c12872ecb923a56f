"""The reference pages and `--help`, checked against the real commands, flags, columns and signatures."""

import inspect
import re

import pytest
import typer

import opgold
from opgold.cli import _app
from tests.helpers import ROOT
from tests.manual.pages import parse

COMMANDS = list(typer.main.get_command(_app([])).commands)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def command_named(name):
    return typer.main.get_command(_app([name])).commands[name]


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z0-9-]*", " ".join(re.findall(r"`([^`\n]+)`", text))))


def flags_of(name):
    """Each flag, as the set of its spellings."""
    return [set(each.opts) for each in command_named(name).params if each.opts[0].startswith("-")]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_and_describes_each_parameter(name):
    command = command_named(name)
    (example,) = re.findall(rf"Example: (opgold {name} .*)", command.help)
    parse(example)
    assert [each.name for each in command.params if not each.help] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_the_page_gives_each_command_exactly_its_flags(name):
    text = page("commands.md")
    groups = dict(re.findall(r"(?m)^- \*(\w+)\* means (.*)", text))
    documented = set()
    for first, second, *_ in (re.split(r"(?<!\\)\|", line)[1:] for line in text.splitlines() if line[:3] == "| `"):
        commands = re.sub(r"\*(\w+)\*", lambda group: groups[group[1]], second)
        if first.startswith(f" `opgold {name}"):
            documented |= flags_in(first + second)
        elif first.startswith(" `-") and name in re.findall(r"\w+", commands):
            documented |= flags_in(first)
    real = flags_of(name)
    assert [each for each in real if not each & documented] == []
    assert documented - set().union(*real) == set()


def test_the_page_has_each_option_of_the_pytest_plugin(pytestconfig):
    section = page("commands.md").partition("## With pytest")[2]
    options = [each.removeprefix("opgold_") for each in vars(pytestconfig.option) if each.startswith("opgold_")]
    words = section.replace("-", "_")
    assert options
    assert [each for each in options if not re.search(rf"[`_]{each.removesuffix('s')}s?[` ]", words)] == []


@pytest.mark.parametrize("name", ["load_cases", "run_cases", "record", "load_golden", "load_results", "check_kernel"])
def test_the_manual_has_each_argument_of_the_python_api(name):
    text = page("python.md") + (page("kernels.md") if name == "check_kernel" else "")
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))
    assert set(inspect.signature(getattr(opgold, name)).parameters) - words == set()


@pytest.mark.parametrize("per_output", [False, True])
def test_the_page_has_each_column(per_output):
    frame = opgold.run_cases(opgold.load_cases(ops="abs")[:1], "cpu", per_output=per_output)
    columns = [each for each in frame.columns if not each.startswith("ulp_to_")]  # the page gives these as a range
    assert [each for each in columns if f"`{each}`" not in page("results.md")] == []
