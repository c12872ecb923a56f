"""`check` and `compare`: judge files made elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opgold.cases.importers.columns import attributes_of
from opgold.cases.importers.tables import Line
from opgold.cli.commands.tensor_files import WrongSizeError, is_raw, read_described, read_raw
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.catalogue.source import Source
from opgold.golden.compare.judge import judge
from opgold.golden.compare.policies.names import CANN, DUAL
from opgold.golden.compare.power import INCONCLUSIVE, Power, power_of, why_inconclusive
from opgold.golden.compare.verdict import Verdict
from opgold.golden.expected import CaseData, Expected
from opgold.golden.spec.arithmetic import Arithmetic, saturates
from opgold.golden.spec.case import Case
from opgold.golden.spec.tolerances import Budget, Tolerances
from opgold.golden.store.manifest import Manifest, read_manifest
from opgold.golden.store.reading import adopted
from opgold.golden.store.stored_case import declared_source, stored_case
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.storage import file_spec, from_file, wrong_padding
from opgold.golden.tensor.tensors import MAX_RANK, Tensor, TensorSpec
from opgold.golden.ttk.finding import Plugins
from opgold.golden.ttk.messages import PluginError
from opgold.golden.ttk.plugin_operator import PluginOperator
from opgold.runners.result import IGNORED_TOLERANCE
from opgold.runners.verdicts import ignores_tolerance, inconclusive, judge_outputs, rules_note, why_no_peer
from opgold.system.errors import InputError, describe


def check(
    folder: Path,
    actuals: Sequence[Path],
    policy: str,
    tolerances: Tolerances,
    plugins: Plugins,
    catalogue: Catalogue,
    *,
    saturation: bool,
) -> int:
    manifest = read_manifest(folder)
    if manifest.is_negative:
        raise InputError(f"{manifest.case} is a negative case: the call must be refused, so there is no golden")
    case = stored_case(folder, manifest, _source(folder, manifest, plugins, catalogue))
    data = adopted(folder, manifest, case)
    if saturates(case.soc, asked=saturation) and not case.arithmetic.saturation:
        case, data = _in_saturation_mode(case, data, tolerances)
    blocked = {name: spec for name, spec in case.outputs.items() if spec.is_blocked}
    specs = case.outputs | {name: expected.golden.spec for name, expected in data.expected.items()} | blocked
    names = list(specs if len(actuals) == len(specs) else data.expected)
    if len(actuals) != len(names):
        raise InputError(f"{case.id} needs one file per output ({', '.join(specs)}), but got {len(actuals)}")
    if problem := why_no_peer(case, policy):
        raise InputError(f"{problem}; {'' if manifest.plugin else 'give --ops, or '}use `compare` with --peer")
    files = {name: path for name, path in zip(names, actuals, strict=True) if name in data.expected}
    read = {name: _read_actual(f"{case.id} {name}", path, specs[name], name) for name, path in files.items()}
    if not all(read.values()):
        return 1
    try:
        judged = judge_outputs(case, data, {name: each for name, each in read.items() if each}, policy, tolerances)
    except PluginError as error:
        raise InputError(f"{case.id}: {error}") from None
    why = inconclusive(judged)
    for name, each in judged.items():
        _say(f"{case.id} {name}", each.verdict, each.power, each.budget, policy, is_inconclusive=bool(why))
    for name in (name for name in specs if name not in data.expected):
        print(f"NOT COMPARED {case.id} {name}: its plugin gives no golden")
    if note := rules_note(data, policy):
        print(f"  {note}")
    if ignores_tolerance(case, judged):
        print(f"warning: {case.id}: {IGNORED_TOLERANCE}")
    if unverified := case.source.why_unverified():
        print(f"warning: cannot tell whether the golden is stale, as {unverified}")
    if why:
        raise InputError(f"{case.id} is {INCONCLUSIVE}: {why}")
    return 0 if all(each.verdict.passed for each in judged.values()) else 1


def _source(folder: Path, manifest: Manifest, plugins: Plugins, catalogue: Catalogue) -> Source:
    if (origin := manifest.plugin) is None:
        return declared_source(manifest, catalogue)
    if not plugins.paths:
        return PluginOperator(origin.row(None, {}))
    candidates = plugins.candidates(origin.level, origin.op)
    if not candidates:
        raise InputError(f"--plugins has no plugin of {origin.op}")
    if (plugin := next(filter(origin.is_of, candidates), None)) is None:
        raise InputError(f"{folder} is stale: its plugin has changed; `opgold gen` writes it again")
    return PluginOperator(origin.row(plugin, attributes_of(Line(0, origin.cells, 0))))


def _in_saturation_mode(case: Case, data: CaseData, tolerances: Tolerances) -> tuple[Case, CaseData]:
    """An output without a budget is a copy, which never saturates."""
    expected = {
        name: each.saturated() if each.budget(tolerances, case.op, case.tolerance) else each
        for name, each in data.expected.items()
    }
    arithmetic = Arithmetic(hf32=case.arithmetic.hf32, saturation=True)
    return replace(case, arithmetic=arithmetic), replace(data, expected=expected)


def read_golden(
    path: Path, actual: Path, dtype: DType | None, shape: tuple[int, ...] | None, *, hf32: bool
) -> Expected:
    """What a raw one lacks, the flags tell, or else the actual file."""
    if not is_raw(path):
        golden = read_described(path, dtype)
        if (asked := TensorSpec(dtype or golden.dtype, golden.shape if shape is None else shape)) != golden.spec:
            raise InputError(f"{path} holds {golden.spec}, but the flags say {asked}")
    elif not is_raw(actual):
        like = read_described(actual, dtype)
        golden = read_raw(path, dtype or like.dtype, shape)
        if shape is None and golden.data.size == like.data.size:
            golden = Tensor(golden.dtype, golden.data.reshape(like.shape))
    elif dtype:
        golden = read_raw(path, dtype, shape)
    else:
        raise InputError("raw files need --dtype")
    if not golden.data.size:
        raise InputError(f"{path} has no elements, so there is nothing to compare")
    if hf32 and golden.dtype != FLOAT32:
        raise InputError(f"--hf32 is for results in float32, not {golden.dtype}")
    return Expected(golden, hf32=hf32)


def compare(actual: Path, expected: Expected, budget: Budget | None, policy: str, peer_file: Path | None) -> int:
    if (policy in DUAL) != (peer_file is not None):
        raise InputError(f"--peer FILE, another implementation's output, goes with the policies {', '.join(DUAL)}")
    spec = expected.golden.spec
    peer = _read(peer_file, spec) if peer_file else None
    if peer and peer.spec != spec:
        raise InputError(f"{peer_file} holds {peer.spec}, not {spec}")
    if not (tensor := _read_actual(str(actual), actual, spec)):
        return 1
    verdict, power = judge(tensor, expected, budget, policy, peer), power_of(expected, budget, policy, peer)
    why = why_inconclusive({str(actual): power}) if verdict.passed else ""
    _say(str(actual), verdict, power, budget, policy, is_inconclusive=bool(why))
    if why:
        raise InputError(f"the comparison is {INCONCLUSIVE}: {why}")
    return 0 if verdict.passed else 1


def parse_shape(text: str) -> tuple[int, ...]:
    lengths = re.split(r" *[,x] *", text.strip("[]() ,"))
    if len(lengths) > MAX_RANK or not all(re.fullmatch("[0-9]{1,18}", length) for length in lengths):
        raise InputError(f"--shape takes lengths such as 2,3,4, not {describe(text)}")
    return tuple(map(int, lengths))


def _read(path: Path, spec: TensorSpec, name: str = "") -> Tensor:
    """A blocked tensor comes as it is stored, unless its file says that it has the logical shape."""
    stored = file_spec(spec)
    return read_raw(path, spec.dtype, stored.shape) if is_raw(path) else read_described(path, spec.dtype, name)


def _read_actual(label: str, path: Path, spec: TensorSpec, name: str = "") -> Tensor | None:
    try:
        tensor = _read(path, spec, name)
    except WrongSizeError as error:
        print(f"FAIL {label}: {error}")
        return None
    if not (spec.is_blocked and tensor.spec == file_spec(spec)):
        return tensor
    if problem := wrong_padding(label, spec, tensor.device_bytes()):
        print(f"FAIL {problem}")
        return None
    return Tensor(spec.dtype, from_file(spec, tensor.device_bytes()))


def _say(
    label: str, verdict: Verdict, power: Power, budget: Budget | None, policy: str, *, is_inconclusive: bool
) -> None:
    print(f"{INCONCLUSIVE.upper() if is_inconclusive else 'PASS' if verdict.passed else 'FAIL'} {label}: {verdict}")
    if budget and verdict.elements and not verdict.malformed:
        beside = "" if policy == CANN else f"; by the {CANN} rule it {'passes' if verdict.passes_cann else 'fails'}"
        print(f"  {verdict.errors}{beside}")
    if verdict.passed and power.undetected and not verdict.summary:
        print(f"  a relative error of {power.undetected:.3g} in every element would have passed too")
