"""The catalogues of messages, against the texts that the code has."""

import ast
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
import yaml

from opgold.golden.defects.lookup import all_defects
from opgold.reports.writers import language
from opgold.reports.writers.language.catalogue import WORDS_FILE, catalogues, language_named
from opgold.reports.writers.language.sentences import literals, placeholders
from opgold.reports.writers.page.writing import MARKED
from tests.helpers import CATALOGUE, ROOT

FILES = catalogues("zh")
WORDS = FILES[WORDS_FILE]
SENTENCES = {english: text for name, file in FILES.items() if name != WORDS_FILE for english, text in file.items()}
# Each text in these can reach a report, but for those of the functions below.
SPEAKERS = (
    *("reports/analysis/**/*.py", "reports/records/run_info.py", "golden/spec/conditions.py", "golden/spec/traits.py"),
    *("golden/compare/verdict.py", "golden/compare/pattern.py", "golden/compare/power.py", "runners/values.py"),
    *("runners/cann/wrap/backend.py", "runners/cann/aclnn/known_defects.py", "runners/versioned.py"),
    *("runners/memory/damage.py", "runners/cann/aclnn/answers.py", "runners/cann/runtime/statuses.py"),
)
ONLY_FOR_THE_TERMINAL = {
    "calibration.py",
    "proposed_known.py",
    "difference_from",
    "_settings",
    "Errors",
    "command",
    "_take_log",
}
NOT_TEXT = {"no multiple", "one over"}  # keys of tables
PUNCTUATION = re.compile(r"[,;:.()]+(?: |$)|[()]|^[,;:.]|\n")


def texts_in(node, unwanted=()):
    """Without docstrings. With `unwanted`, also without errors of usage, patterns and those definitions."""
    if isinstance(node, ast.Constant):
        yield from [node.value] if isinstance(node.value, str) else []
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        is_pattern = isinstance(node, ast.Call) and getattr(getattr(node.func, "value", None), "id", "") == "re"
        is_type = isinstance(node, ast.arg)
        if not (
            unwanted and (isinstance(node, ast.Raise) or is_pattern or is_type or getattr(node, "name", "") in unwanted)
        ):
            for child in ast.iter_child_nodes(node):
                yield from texts_in(child, unwanted)


def phrases(text):
    return [part.strip() for part in PUNCTUATION.split(text) if re.search("[a-z]{2}", part, re.IGNORECASE)]


@cache
def all_source_texts():
    """One a line. Those of operators are only searched, as there are too many files to parse."""
    folders = ("reports", "runners", "cases", "golden", "opgold/session", "opgold/system")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    of_operators = {file for file in files if file.is_relative_to(ROOT / "golden/ops")}
    texts = [text for file in set(files) - of_operators for text in texts_in(ast.parse(file.read_bytes()))]
    joined = (re.sub(r'"\s+"', "", file.read_text(encoding="utf-8")) for file in of_operators)
    return "\n".join(["", *(part for text in texts for part in phrases(text)), *joined, ""])


def is_in_the_code(phrase, start=""):
    """Whole, or put together from the end of one text, whole texts, and the start of another."""
    source, words = all_source_texts(), phrase.split(" ")
    halves = ((" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words)))
    return start + phrase.removesuffix("s") in source or any(
        f"{start}{left}\n" in source and is_in_the_code(right, "\n") for left, right in halves
    )


def test_the_writers_words_are_exactly_those_of_the_catalogue():
    files = [file for file in (ROOT / "reports/writers").rglob("*") if file.suffix in (".py", ".html", ".js")]
    marked = {message for file in files for message in MARKED.findall(file.read_text(encoding="utf-8"))}
    assert (sorted(marked - WORDS.keys()), sorted(WORDS.keys() - marked)) == ([], [])


def test_no_sentence_is_missing():
    known = "\n".join(SENTENCES)
    files = [file for pattern in SPEAKERS for file in ROOT.glob(pattern) if file.name not in ONLY_FOR_THE_TERMINAL]
    texts = {text for file in files for text in texts_in(ast.parse(file.read_bytes()), ONLY_FOR_THE_TERMINAL)}
    said = {part for text in texts - NOT_TEXT if " " in text for part in phrases(re.sub(r"{\w+}", "\n", text))}
    missing = sorted(phrase for phrase in said if re.sub(r"^(as|but|]) ", "", phrase) not in known)
    assert not missing, f"add these to reports/writers/language/zh/: {missing}"


def test_no_defect_is_missing():
    assert [each.name for each in all_defects() if each.summary not in SENTENCES] == []


def test_no_sentence_is_unused():
    parts = {message: [part for text in literals(message) for part in phrases(text)] for message in SENTENCES}
    unused = [message for message, each in parts.items() if not all(map(is_in_the_code, each))]
    assert not unused, f"the code no longer has these messages of reports/writers/language/zh/: {unused}"


def test_each_message_has_one_translation_with_the_same_placeholders():
    for english, text in (*WORDS.items(), *SENTENCES.items()):
        assert sorted(placeholders(english)) == sorted(set(placeholders(text))), english
    keys = Counter(
        (file.name == WORDS_FILE, key.value)
        for file in Path(language.__file__).parent.glob("zh/*.yaml")
        for key, _ in yaml.compose(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)).value
    )
    assert [key for key, count in keys.items() if count > 1] == []


def test_each_form_is_found_among_the_others():
    chinese, samples = language_named("zh_CN"), {"n": "12", "index": "[1, 2]"}
    for english, text in SENTENCES.items():
        values = {name: samples.get(name.rstrip("0123456789"), f"{name}_id") for name in placeholders(english)}
        assert chinese.sentence(english.format(**values)) == text.format(**values)


@pytest.mark.parametrize(
    ("english", "kept"),
    [
        ("total: 1 of 4 elements are bad", "total"),
        ("median: 5 mismatch, 2 crash", "median"),
        (
            "the call is valid, but phase 1 returned 161002 (invalid parameter): EZ1001: no self; a zero in x",
            "no self; a zero in x",
        ),
        ("all 3 failures have max(stride) a multiple of 2 and x.shape[-1] >= 5", "x.shape[-1] >= 5"),
        ("Some words of a library, and more: of them.", "Some words of a library, and more: of them."),
        ("in some calls, they could not be timed", "in some calls, they could not be timed"),
        (", ".join(CATALOGUE.names[::8]), ", ".join(CATALOGUE.names[::8])),
    ],
    ids=range(7),
)
def test_ids_and_the_words_of_others_stay(english, kept):
    assert kept in language_named("zh").sentence(english)


def test_an_unknown_language_is_refused(opgold, tmp_path):
    ending = opgold("report", tmp_path, "--lang", "fr")
    assert (ending.returncode, "unknown language 'fr'" in ending.stderr) == (2, True)
