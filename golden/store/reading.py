"""Open stored cases, refusing any that is damaged or stale."""

from collections.abc import Collection, Iterator
from pathlib import Path

import xxhash

from opgold.golden.catalogue.source import OtherGoldenError
from opgold.golden.expected import CaseData, Expected
from opgold.golden.numerics.results import BoundedResult
from opgold.golden.spec.case import Case
from opgold.golden.store import cache_stamp
from opgold.golden.store.fingerprint import case_hash
from opgold.golden.store.manifest import MANIFEST, Manifest, StaleError, StoredTensor, StoreError, read_manifest
from opgold.golden.tensor.number_types import Array, Float
from opgold.golden.tensor.storage import file_spec, from_file
from opgold.golden.tensor.tensors import Tensor
from opgold.system import mapped

_HASHED_AT_ONCE = 2**25


def case_folders(root: Path, operators: Collection[str]) -> Iterator[Path]:
    """At or below `root`, the folders with a manifest, and those beside them that have lost theirs."""
    if (root / MANIFEST).exists():
        yield root
        return
    folders = sorted(path for path in root.iterdir() if path.is_dir() and not path.name.startswith("."))
    holds_cases = root.name in operators or any((folder / MANIFEST).exists() for folder in folders)
    for folder in folders:
        if holds_cases:
            yield folder
        elif not folder.is_symlink():
            yield from case_folders(folder, operators)


def verify(folder: Path) -> Manifest:
    manifest = read_manifest(folder)
    for entry in manifest.tensors:
        if entry.file:
            _checked_bytes(folder, entry)
    return manifest


def replay(root: Path, case: Case) -> CaseData:
    """The stored data of this very case."""
    folder = root / case.id
    manifest = read_manifest(folder)
    if manifest.case_hash != case_hash(case):
        stored, asked = (
            f"seed {each.seed} on {soc}" + (" in saturation mode" if each.arithmetic.saturation else "")
            for each, soc in ((manifest, manifest.soc), (case, case.chip.name))
        )
        why = f"it was made for {stored}, not {asked}" if stored != asked else "the case has changed"
        raise StaleError(f"{folder} is stale: {why}")
    if not case.source.made(manifest.plugin):
        raise StaleError(f"{folder} is stale: its plugin has changed")
    return adopted(folder, manifest, case)


def adopted(folder: Path, manifest: Manifest, case: Case) -> CaseData:
    try:
        return case.source.adopted(case, load(folder, manifest), manifest.code_hash)
    except OtherGoldenError as error:
        raise StaleError(f"{folder} is stale: {error}") from None


def load(folder: Path, manifest: Manifest) -> CaseData:
    """As it is stored, whatever made it."""
    entries = {entry.name: entry for entry in manifest.tensors if entry.file}
    tensors = {name: _read(folder, entry) for name, entry in entries.items()}

    def expected(name: str) -> Expected:
        if f"{name}.reference" not in tensors:
            mask = tensors.get(f"{name}.overflow")
            undefined, other = mask.data != 0 if mask else None, tensors.get(f"{name}.alternative")
            return Expected(tensors[name], standard=entries[name].standard, undefined=undefined, alternative=other)
        reference, overflow, hf32 = entries[f"{name}.reference"], tensors.get(f"{name}.overflow"), entries[name].hf32
        via = reference.via
        assert via is None or isinstance(via, Float)
        value, scale = tensors[f"{name}.reference"].data, tensors[f"{name}.scale"].data
        flags, alternative = (each.data if each else None for each in (overflow, tensors.get(f"{name}.alternative")))
        sums = BoundedResult(value, scale, flags, via, hf32, reference.unbiased, alternative, reference.exact)
        return Expected(tensors[name], sums, hf32, entries[name].standard)

    return CaseData(
        {name: tensors[name] for name, entry in entries.items() if entry.role == "input"},
        {name: expected(name) for name, entry in entries.items() if entry.role == "golden"},
        manifest.plugin,
    )


def _read(folder: Path, entry: StoredTensor) -> Tensor:
    raw = _checked_bytes(folder, entry)
    return Tensor(entry.dtype, from_file(entry.spec, raw), entry.independent)


def _checked_bytes(folder: Path, entry: StoredTensor) -> Array:
    path = folder / str(entry.file)
    if not path.is_file():
        raise StoreError(f"{path} is missing")
    if (size := path.stat().st_size) != (right := file_spec(entry.spec).nbytes):
        raise StoreError(f"{path} has {size} bytes, but {entry.spec} takes {right}")
    raw, digest = mapped.bytes_of(path), xxhash.xxh3_128()
    for start in range(0, raw.size, _HASHED_AT_ONCE):
        digest.update(raw[start : start + _HASHED_AT_ONCE].data)
        mapped.release(raw)
    if hash_text(digest) != entry.hash:
        cache_stamp.withdraw(folder.resolve().parent.parent)
        raise StoreError(f"{path} is damaged: its hash is not the manifest's")
    return raw


def hash_text(digest: xxhash.xxh3_128) -> str:
    return f"xxh3_128:{digest.hexdigest()}"
