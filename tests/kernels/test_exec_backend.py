"""`--backend exec`, with a compiled program that has fixed file names, as the Ascend C samples do."""

import shlex
import subprocess
import sys

import pytest

import opgold
from tests.helpers import load, spawn

PROGRAM = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    size_t count = strtoul(argv[1], NULL, 10);
    const char *fault = argc > 2 ? argv[2] : "";
    float *values = calloc(count + 1, sizeof(float));
    FILE *file = fopen("input/input_x.bin", "rb");
    if (!file || fread(values, sizeof(float), count, file) != count) return 2;
    printf("read %zu values\n", count);
    fflush(stdout);
    if (!strcmp(fault, "crash")) abort();
    if (!strcmp(fault, "hang")) pause();
    if (!strcmp(fault, "silent")) return 0;
    if (!strcmp(fault, "lacking")) return 77;
    for (size_t at = 0; at < count - !strcmp(fault, "tail"); at++) values[at] = (float)exp(values[at]);
    count += !strcmp(fault, "long") - !strcmp(fault, "short");
    fwrite(values, sizeof(float), count, fopen("output/output.bin", "wb"));
    if (!strcmp(fault, "in_place")) fwrite(values, sizeof(float), count, fopen("input/input_x.bin", "wb"));
    return !strcmp(fault, "status");
}
"""
FILES = ["self=input/input_x.bin", "out=output/output.bin"]
SUITE = "op: exp\nbase: {dtype: float32, shape: [3, 7]}"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("with space") / "sample"
    subprocess.run(["cc", "-x", "c", "-", "-o", path, "-lm"], input=PROGRAM, text=True, check=True)
    return path


def result_of(command, suite=SUITE, **options):
    [result] = opgold.run_cases(load(suite), "exec", command=command, **options).fillna({"reason": ""}).itertuples()
    return result


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("none", ""),
        ("tail", "mismatch"),
        ("silent", "unwritten"),
        ("short", "unwritten"),
        ("long", "overrun"),
        ("crash", "crash"),
        ("status", "crash"),
        ("hang", "timeout"),
        ("in_place", "input_modified"),
        ("lacking", "not_supported"),
    ],
)
def test_each_way_for_a_program_to_end(program, tmp_path, fault, reason):
    result = result_of(f"{shlex.quote(str(program))} {{self.size}} {fault}", files=FILES, timeout=3, out=tmp_path)
    assert (result.reason, result.on_device) == (reason, False)
    if result.outcome == "fail":
        assert (tmp_path / result.files / "program.log").read_text() == "read 21 values\n"


def test_the_core_tier_from_the_programs_own_folder_in_which_an_old_output_lies(program):
    (program.parent / "output").mkdir(exist_ok=True)
    (program.parent / "output/output.bin").write_bytes(bytes(420))
    words = ["run", "--op", "exp", "--dtype", "float32", "--backend", "exec", "--file", FILES[0], "--file", FILES[1]]
    ended = spawn(*words, "--command", "./sample {self.size}", cwd=program.parent)
    assert ended.returncode == 0
    assert "exec backend, sample: not a device result" in ended.stdout
    assert "wrote no output/output.bin" in spawn(*words, "--command", "sample 0 silent", cwd=program.parent).stdout


def test_the_folder_has_no_golden_and_no_shell_reads_the_command():
    code = "import json, os, sys; print(sorted(os.listdir()), sys.argv[1:], json.load(open('manifest.json'))['op'])"
    words = "{self} {out} {self.shape} {self.shape[-1]} {self.dtype} {in_place} {other} $HOME;"
    result = result_of(f"{sys.executable} -c {shlex.quote(code)} {words}")
    assert result.message.endswith(
        "['manifest.json', 'self.bin'] ['self.bin', 'out.bin', '3,7', '7', 'float32', '0', '{other}', '$HOME;'] exp"
    )


def test_an_output_that_is_shaped_by_the_data_takes_its_length_from_the_file():
    suite = "op: nonzero\ncases: {it: {self: {dtype: int32, values: [0, 4, 0]}}}"
    for rows, reason in (([1], ""), ([1, 2], "mismatch")):
        code = f"import array; array.array('q', {rows}).tofile(open('out.bin', 'wb'))"
        assert result_of(shlex.join([sys.executable, "-c", code]), suite).reason == reason


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"command": None}, "needs --command"),
        ({"command": "./no_such_program"}, "is not found"),
        ({"command": "true 'open"}, "no closing quotation"),
        ({"command": "true {self.shap}"}, "did you mean 'self.shape'"),
        ({"files": ["slef=x.bin"]}, "did you mean 'self'"),
        ({"files": ["out=../out.bin"]}, "within the folder"),
        ({"files": ["out=self.bin"]}, "the same path"),
    ],
)
def test_bad_usage_is_named(options, named):
    with pytest.raises(ValueError, match=named):
        result_of(**{"command": "true", **options})
