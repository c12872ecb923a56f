"""Each run gets a new folder with the inputs and a manifest, and no golden. So no output can be an earlier one."""

import math
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opgold.golden.expected import CaseData
from opgold.golden.spec.case import Case
from opgold.golden.store.manifest import MANIFEST
from opgold.golden.store.writing import write_tensors
from opgold.golden.tensor.storage import file_spec, from_file, in_file
from opgold.golden.tensor.tensors import NO_VIEW, Tensor, TensorSpec
from opgold.golden.ttk.plugin_operator import is_grown
from opgold.runners.backend import Backend, Machine, Settings
from opgold.runners.memory.launches import check_padding, failure, left_alone
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation, Outputs, Runs
from opgold.runners.options import Option
from opgold.runners.plain_calls import ALL_CASES, only_for_aclnn
from opgold.runners.program.command import anchored, files_of, filled_in, paths_of, words_of
from opgold.runners.program.running import Ending, run_program
from opgold.system.errors import InputError, unknown_name
from opgold.system.process import death_of

COMMAND = Option(
    "command", "The command that the exec backend runs for each case.", metavar="'PROGRAM ARG...'", anchored=anchored
)
FILES = Option(
    "files",
    "The file in which the program reads or writes a tensor, if it is not TENSOR.bin. Repeatable.",
    repeatable=True,
    metavar="TENSOR=PATH",
    spelled="--file",
)
_SKIP_STATUS = 77  # as with Automake and CTest
_OWN_STATUSES = range(1, 126)  # a shell gives the others for a missing program and for a signal
_QUOTED = 300  # characters of what it has printed


class ProgramBackend(Backend):
    options = (COMMAND, FILES, ALL_CASES)
    caveat = "opgold cannot tell where the program computes, so its results do not count as a device's."

    @classmethod
    def probe(cls, settings: Settings) -> Machine:
        if not settings.options[COMMAND.name]:
            raise InputError(f"the {settings.backend} backend needs {COMMAND.flag} {COMMAND.metavar}")
        paths_of(settings.options[FILES.name])
        if not shutil.which(program := words_of(settings.options[COMMAND.name])[0]):
            raise InputError(
                f"{COMMAND.flag}: {program} {'is not executable' if Path(program).exists() else 'is not found'}"
            )
        return Machine()

    @property
    def subject(self) -> str:
        files = [Path(word).name for word in self._words[1:] if word.startswith("/")]
        return " ".join([Path(self._words[0]).name, *files[:1]])

    @property
    def own_files(self) -> set[Path]:
        return {Path(word) for word in self._words if word.startswith("/") and Path(word).is_file()}

    def columns(self, case: Case) -> dict[str, Any]:
        return {"api": self.subject}

    def check(self, cases: Sequence[Case]) -> None:
        runnable = [case for case in cases if not case.skip_reason]
        names = {name for case in runnable for name in case.inputs | case.outputs}
        names |= {each.name for case in runnable for each in (*case.operator.inputs, *case.operator.outputs)}
        if names and (unknown := self._paths.keys() - names):
            raise InputError(f"{FILES.flag}: {unknown_name('tensor', min(unknown), sorted(names))}")
        for case in {case.op: case for case in reversed(runnable) if case.expect == "ok"}.values():
            with suppress(IndexError):
                filled_in(self._words, case, self._paths, Path())

    def lacks(self, case: Case) -> Diagnosis | None:
        try:
            filled_in(self._words, case, self._paths, Path())
        except (IndexError, InputError) as error:
            return Diagnosis("skip", "not_supported", str(error))
        return None if self.settings.options[ALL_CASES.name] else only_for_aclnn(case)

    def observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        runs, log = Runs(), b""
        specs = case.inputs | case.outputs
        dense = {name: replace(spec, **NO_VIEW) for name, spec in specs.items() if not spec.is_blocked}
        case, files = replace(case, arguments={**case.arguments, **dense}), files_of(case, self._paths)
        for calls in range(1, repeat + 1):
            with tempfile.TemporaryDirectory(prefix="opgold-", ignore_cleanup_errors=True) as name:
                folder = Path(name)
                _prepare(folder, case, inputs, files)
                ending = run_program(filled_in(self._words, case, self._paths, folder), folder, self.settings.timeout)
                log = ending.log
                try:
                    self._judge(case, ending)
                    runs = runs.and_then(_outputs(folder, case, files))
                    _check_inputs(folder, case, inputs, files)
                except DiagnosisError as error:
                    printed = " ".join(log[-4 * _QUOTED :].decode(errors="replace").split())[-_QUOTED:]
                    message = error.diagnosis.message + (f". Its last output: {printed}" if printed else "")
                    return Observation(
                        runs, replace(error.diagnosis, message=message), columns={"calls": calls}, log=log
                    )
        return Observation(runs, columns={"calls": repeat}, log=log)

    def _judge(self, case: Case, ending: Ending) -> None:
        status, breaks = ending.status, f"the call breaks {', '.join(case.validation.broken)}"
        if status is None:
            found = Diagnosis(
                "fail", "timeout", f"the program did not end within {self.settings.timeout:g} s, and was killed"
            )
        elif status == _SKIP_STATUS:
            found = Diagnosis("skip", "not_supported", f"the program exited with status {status}")
        elif status > 0 and case.expect == "reject":
            found = Diagnosis("pass", "", f"{breaks}, and the program exited with status {status}", "status")
        elif status in _OWN_STATUSES and is_grown(case) and b"Sanitizer" not in ending.log:
            found = Diagnosis("fail", "wrongly_rejected", f"the program exited with status {status}", "status")
        elif status:
            found = Diagnosis("fail", "crash", f"the program {death_of(status)}")
        elif case.expect == "reject":
            found = Diagnosis("fail", "wrongly_accepted", f"{breaks}, but the program exited with status 0", "status")
        else:
            return
        raise DiagnosisError(found)

    @property
    def _words(self) -> list[str]:
        return words_of(self.settings.options[COMMAND.name])

    @property
    def _paths(self) -> dict[str, str]:
        return paths_of(self.settings.options[FILES.name])


def _prepare(folder: Path, case: Case, inputs: Mapping[str, Tensor], files: Mapping[str, str]) -> None:
    for file in files.values():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
    manifest = write_tensors(
        case, CaseData(inputs, {}), lambda name, raw: (folder / files[name.removesuffix(".bin")]).write_bytes(raw)
    )
    moved = tuple(
        each.model_copy(update={"file": files[each.name]}) if each.file else each for each in manifest.tensors
    )
    (folder / MANIFEST).write_text(manifest.model_copy(update={"tensors": moved}).text(), encoding="utf-8")


def _outputs(folder: Path, case: Case, files: Mapping[str, str]) -> Outputs:
    found, open_shapes = dict(left_alone(case)), {each.name for each in case.operator.outputs if each.shape_from_data}
    for name, spec in case.outputs.items():
        if name in found or name in case.unjudged:
            continue
        if not (path := folder / files[name]).is_file():
            raise DiagnosisError(Diagnosis("fail", "unwritten", f"the program wrote no {files[name]}"))
        size = path.stat().st_size
        if name in open_shapes and spec.shape and (row := math.prod(spec.shape[1:]) * spec.dtype.bits // 8):
            spec = TensorSpec(spec.dtype, (min(size // row, spec.shape[0]), *spec.shape[1:]))
        if size != (right := file_spec(spec).nbytes):
            message = (
                f"{files[name]} has {size} bytes, but {spec if spec.is_blocked else file_spec(spec)} takes {right}"
            )
            raise DiagnosisError(Diagnosis("fail", "unwritten" if size < right else "overrun", message))
        raw = np.fromfile(path, np.uint8)
        check_padding(name, spec, raw)
        found[name] = Tensor(spec.dtype, from_file(spec, raw))
    return found


def _check_inputs(folder: Path, case: Case, inputs: Mapping[str, Tensor], files: Mapping[str, str]) -> None:
    present = {
        name: in_file(case.inputs[name], tensor) for name, tensor in inputs.items() if (folder / files[name]).is_file()
    }
    changed = (
        name for name, tensor in present.items() if (folder / files[name]).read_bytes() != tensor.device_bytes().data
    )
    if found := failure("input_modified", (f"{files[name]} was changed" for name in changed)):
        raise DiagnosisError(found)
