"""Open stored cases, refusing any that is damaged or stale."""

from collections.abc import Iterator
from pathlib import Path

import xxhash

from opgold.golden.compare.judge import judge
from opgold.golden.expected import CaseData, Expected, evaluate
from opgold.golden.numerics.sums import BoundedResult
from opgold.golden.spec.calls import checked
from opgold.golden.spec.case import Case
from opgold.golden.spec.catalogue import operator_named, operator_names
from opgold.golden.spec.operator import Arguments
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.store import cache_stamp
from opgold.golden.store.fingerprint import case_hash, code_hash
from opgold.golden.store.manifest import MANIFEST, Manifest, StaleError, StoredTensor, StoreError, read_manifest
from opgold.golden.tensor.number_types import Array, Float
from opgold.golden.tensor.tensors import Tensor, TensorSpec, from_device_bytes
from opgold.golden.ttk.row import Row, members_of
from opgold.system import mapped

_HASHED_AT_ONCE = 2**25


def case_folders(root: Path) -> Iterator[Path]:
    """At or below `root`, the folders with a manifest, and those beside them that have lost theirs."""
    if (root / MANIFEST).exists():
        yield root
        return
    folders = sorted(path for path in root.iterdir() if path.is_dir() and not path.name.startswith("."))
    holds_cases = root.name in operator_names() or any((folder / MANIFEST).exists() for folder in folders)
    for folder in folders:
        if holds_cases:
            yield folder
        elif not folder.is_symlink():
            yield from case_folders(folder)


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
    if manifest.fingerprint.partition("-")[0] != case_hash(case):
        stored, asked = (
            f"seed {each.seed} on {each.soc}" + (" in saturation mode" if each.arithmetic.saturation else "")
            for each in (manifest, case)
        )
        why = f"it was made for {stored}, not {asked}" if stored != asked else "the case has changed"
        raise StaleError(f"{folder} is stale: {why}")
    if not is_of_plugin(manifest, case):
        raise StaleError(f"{folder} is stale: its plugin has changed")
    data = load(folder, manifest)
    return _renamed(data, case.row) if case.row else data


def is_of_plugin(manifest: Manifest, case: Case) -> bool:
    """True also where no plugin is at hand to hold it against."""
    plugin, origin = case.row and case.row.plugin, manifest.plugin
    return not plugin or bool(origin and origin.is_of(plugin) and (origin.promoted or not plugin.promote))


def _renamed(data: CaseData, row: Row) -> CaseData:
    """Another machine may have had other names for the tensors."""
    assert data.origin
    stored = members_of(data.origin.inputs + data.origin.outputs)
    names = dict(zip(stored, members_of(row.inputs + row.outputs), strict=True))
    return CaseData(
        {names[name]: tensor for name, tensor in data.inputs.items()},
        {names[name]: expected for name, expected in data.expected.items()},
        data.origin.model_copy(update={"inputs": row.inputs, "outputs": row.outputs}),
    )


def load(folder: Path, manifest: Manifest) -> CaseData:
    entries = {entry.name: entry for entry in manifest.tensors if entry.file}
    tensors = {name: _read(folder, entry) for name, entry in entries.items()}

    def expected(name: str) -> Expected:
        if f"{name}.reference" not in tensors:
            flags = tensors.get(f"{name}.overflow")
            return Expected(
                tensors[name], standard=entries[name].standard, undefined=flags.data != 0 if flags else None
            )
        reference, overflow, hf32 = entries[f"{name}.reference"], tensors.get(f"{name}.overflow"), entries[name].hf32
        via = reference.via
        assert via is None or isinstance(via, Float)
        value, scale = tensors[f"{name}.reference"].data, tensors[f"{name}.scale"].data
        sums = BoundedResult(value, scale, overflow.data if overflow else None, via, hf32, reference.unbiased)
        return Expected(tensors[name], sums, hf32)

    data = CaseData(
        {name: tensors[name] for name, entry in entries.items() if entry.role == "input"},
        {name: expected(name) for name, entry in entries.items() if entry.role == "golden"},
        manifest.plugin,
    )
    is_declared = manifest.op in operator_names() and not manifest.plugin
    return _confirmed(folder, manifest, data) if data.expected and is_declared else data


def stored_arguments(manifest: Manifest) -> tuple[Arguments, dict[str, TensorSpec]]:
    """The attributes and the outputs of the call."""
    operator = operator_named(manifest.op)
    attributes = checked(
        operator, {each.name: manifest.attrs.get(each.name, each.default) for each in operator.attributes}
    )
    return attributes, {output.name: output.spec for output in manifest.outputs}


def _confirmed(folder: Path, manifest: Manifest, data: CaseData) -> CaseData:
    """A golden made by other code, such as an earlier release, stays usable if today's reference agrees with it."""
    operator = operator_named(manifest.op)
    if manifest.fingerprint.partition("-")[2] == code_hash(operator):
        return data
    today = evaluate(operator, data.inputs, *stored_arguments(manifest), manifest.soc, manifest.arithmetic)
    for name, stored in data.expected.items():
        golden, now = stored.golden, today[name]
        if golden.has_bits_of(now.golden):
            continue
        # The last bit of a function such as exp depends on the CPU.
        if not (now.unrounded and judge(golden, now, Tolerances().budget(golden.dtype)).passed):
            raise StaleError(f"{folder} is stale: the reference of {manifest.op} now gives another {name}")
    return CaseData(data.inputs, today)


def _read(folder: Path, entry: StoredTensor) -> Tensor:
    raw = _checked_bytes(folder, entry)
    return Tensor(entry.dtype, from_device_bytes(entry.dtype, entry.shape, raw), entry.independent)


def _checked_bytes(folder: Path, entry: StoredTensor) -> Array:
    path = folder / str(entry.file)
    if not path.is_file():
        raise StoreError(f"{path} is missing")
    if (size := path.stat().st_size) != entry.spec.nbytes:
        raise StoreError(f"{path} has {size} bytes, but {entry.spec} takes {entry.spec.nbytes}")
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
