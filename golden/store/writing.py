"""Write a case's folder so that it appears whole or not at all.

The folder is built under a hidden name and renamed into place, after any earlier one has been renamed away.
"""

import filecmp
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import filelock
import numpy as np
import xxhash

from opgold.golden.compare.power import powers_of, why_inconclusive
from opgold.golden.data.random_inputs import GENERATOR_VERSION
from opgold.golden.expected import CaseData
from opgold.golden.numerics.results import UNDEFINED
from opgold.golden.spec.case import Case
from opgold.golden.spec.operator import NULL_PARAMETER
from opgold.golden.spec.record import described
from opgold.golden.store.fingerprint import fingerprint
from opgold.golden.store.manifest import (
    MANIFEST,
    LaterFormatError,
    Manifest,
    MissingError,
    Role,
    StoredTensor,
    StoreError,
    read_manifest,
    was_a_manifest,
)
from opgold.golden.store.reading import hash_text, verify
from opgold.golden.tensor.dtypes import COMPLEX128, FLOAT64, UINT8
from opgold.golden.tensor.storage import in_file
from opgold.golden.tensor.tensors import ND, Tensor, TensorSpec
from opgold.system.errors import InputError

State = Literal["current", "new", "stale", "damaged"]
_ASIDE = ".opgold-partial-"
_LOCK = ".opgold-lock"


@contextmanager
def writing_to(root: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold the store against other writers, and clear up after one that was killed."""
    root.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(root / _LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        on_wait()
        lock.acquire()
    try:
        for folder in root.glob(f"{_ASIDE}{'[0-9a-f]' * 32}*"):
            _settle(root, folder)
        yield
    finally:
        lock.release()


def store(root: Path, case: Case, on_note: Callable[[str], object] = lambda note: None) -> State:
    """Make the case's folder current, inside `writing_to`. Returns the state that it was found in."""
    folder = root / case.id
    state = state_of(folder, case)
    if state == "current":
        return state
    data = case.source.data_of(case.newest)
    for note in data.origin.notes if data.origin else ():
        on_note(note)
    new = root / f"{_ASIDE}{uuid.uuid4().hex}"
    old, is_replacing = new.with_name(f"{new.name}-old"), state != "new"
    leftovers = [new, old]
    new.mkdir()
    try:
        manifest = write_tensors(case, data, lambda name, raw: (new / name).write_bytes(raw))
        if is_replacing:
            _copy_foreign_files(folder, new)
        (new / MANIFEST).write_text(manifest.text(), encoding="utf-8")
        if not folder.parent.is_dir():
            folder.parent.mkdir(exist_ok=True)
        if is_replacing:
            folder.rename(old)
        new.rename(folder)
        leftovers = [old] if is_replacing else []
    finally:
        for leftover in filter(Path.exists, leftovers):
            _settle(root, leftover)
    return state


def state_of(folder: Path, case: Case) -> State:
    if not folder.exists():
        return "new"
    try:
        manifest = verify(folder)
        is_alike = (manifest.fingerprint, manifest.cann) == (fingerprint(case), _version_named_in(case))
        return "current" if is_alike and case.source.made(manifest.plugin) else "stale"
    except LaterFormatError:
        raise
    except StoreError:
        return "damaged"


def _version_named_in(case: Case) -> str:
    """So the manifests of all other cases are the same for every version."""
    return str(case.cann) if case.on_newest else ""


def _settle(root: Path, aside: Path) -> None:
    """A whole folder whose place is empty goes there, as it may hold the only copy of a user's files."""
    with suppress(StoreError):
        place = root / read_manifest(aside).case
        if place.parent.is_dir() and not place.exists():
            verify(aside)
            aside.rename(place)
            return
    if aside.is_symlink():
        aside.unlink()
    else:
        shutil.rmtree(aside)


def _copy_foreign_files(old: Path, new: Path) -> None:
    """Keep what a user has put into a case's folder."""
    written = {path.name for path in new.iterdir()}
    present = {name for name in written if os.path.lexists(old / name)}
    try:
        listed = {entry.file for entry in read_manifest(old).tensors if entry.file}
    except MissingError:
        listed = set()
    except StoreError:
        is_ours = was_a_manifest(old / MANIFEST)
        if not (is_ours or present):
            raise _in_the_way(old / MANIFEST) from None
        listed = written if is_ours else set()
    for name in sorted(present - listed):
        if not filecmp.cmp(old / name, new / name, shallow=False):
            raise _in_the_way(old / name)
    ours = {MANIFEST, *written, *listed}
    shutil.copytree(old, new, symlinks=True, dirs_exist_ok=True, ignore=lambda at, _: ours if at == str(old) else ())


def _in_the_way(path: Path) -> InputError:
    return InputError(f"{path} already exists, and no manifest says that gen wrote it; move it, or give another --out")


def write_tensors(case: Case, data: CaseData, write_file: Callable[[str, memoryview], object]) -> Manifest:
    def write(name: str, role: Role, spec: TensorSpec, tensor: Tensor | None, **more: Any) -> StoredTensor:
        file = digest = None
        if tensor:
            raw = in_file(spec, tensor).device_bytes().data
            file, digest = f"{name}.bin", hash_text(xxhash.xxh3_128(raw))
            write_file(file, raw)
        return StoredTensor(**described(name, spec), role=role, file=file, hash=digest, **more)

    tensors = []
    for name, spec in case.inputs.items():
        tensor = data.inputs.get(name)
        spec = replace(spec, shape=tensor.shape) if tensor else spec
        tensors.append(write(name, "input", spec, tensor, independent=bool(tensor and tensor.independent)))
    for name, expected in data.expected.items():
        spec, sums = replace(case.outputs[name], shape=expected.golden.shape), expected.unrounded
        tensors.append(write(name, "golden", spec, expected.golden, hf32=expected.hf32, standard=expected.standard))
        plain = TensorSpec(spec.dtype, spec.shape, format=ND if spec.is_blocked else spec.format)
        wide, flags = (replace(plain, dtype=dtype) for dtype in (FLOAT64, UINT8))
        if expected.undefined is not None:
            undefined = expected.undefined * np.uint8(UNDEFINED)
            tensors.append(write(f"{name}.overflow", "overflow", flags, Tensor(UINT8, np.asarray(undefined))))
        if expected.alternative:
            tensors.append(write(f"{name}.alternative", "reference", plain, expected.alternative))
        if sums:
            exact = replace(plain, dtype=COMPLEX128 if np.iscomplexobj(sums.value) else FLOAT64)
            nature = {"via": sums.via, "unbiased": sums.unbiased, "exact": sums.exact}
            tensors.append(write(f"{name}.reference", "reference", exact, Tensor(exact.dtype, sums.value), **nature))
            tensors.append(write(f"{name}.scale", "scale", wide, Tensor(FLOAT64, sums.scale)))
            if sums.alternative is not None:
                tensors.append(write(f"{name}.alternative", "reference", exact, Tensor(exact.dtype, sums.alternative)))
            if sums.overflow is not None:
                tensors.append(write(f"{name}.overflow", "overflow", flags, Tensor(UINT8, sums.overflow)))
    record, is_known = case.record, data.is_conclusive or bool(data.origin and data.origin.hooks)  # those decide alone
    record["tensors"] = tuple(tensors)
    return Manifest(
        **record,
        cann=_version_named_in(case),
        null_parameter=case.arguments.get(NULL_PARAMETER),
        factor=case.factor,
        level=case.level,
        tolerance=case.tolerance,
        arithmetic=case.arithmetic,
        soc=case.chip.name,
        follows=case.soc if case.chip.is_borrowing else "",
        seed=case.seed,
        generator=GENERATOR_VERSION,
        fingerprint=fingerprint(case),
        plugin=data.origin,
        several_answers=bool(data.expected and case.operator.has_several_answers),
        inconclusive="" if is_known else why_inconclusive(powers_of(case.newest, data.expected)),
    )
