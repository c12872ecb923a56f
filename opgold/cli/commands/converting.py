"""`import` and `export`."""

import csv
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from opgold.cases.importers.exporting import kernel_row
from opgold.cases.importers.models.calls import Why
from opgold.cases.importers.models.files import tally_of
from opgold.cases.importers.models.tally import MOST_LISTED
from opgold.cases.importers.models.writing import documents_of, heading_of, written_line
from opgold.cases.importers.tables import OP
from opgold.cases.loader.files import YAML
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.writing import document_of, entry_of
from opgold.cli.commands.listing import report_error, skip_reason_of, summary
from opgold.cli.commands.progress import progress_bar
from opgold.golden.spec.case import NO_GOLDEN, Case
from opgold.system.errors import InputError, NotCoveredError, SkipReason

_REPLAY = "manual_data"


def import_cases(cases: Sequence[Case], out: Path | None) -> int:
    entries: dict[str, dict[str, object]] = {}
    skip_reasons = []
    for case in cases:
        if case.left_out:
            undeclared = SkipReason(
                "skip", "no_operator", f"opgold does not declare {case.op}, so its rows stay in their table"
            )
            skip_reasons.append(undeclared if case.left_out.reason == NO_GOLDEN else case.left_out)
            report_error(case, case.left_out)
        else:
            entries.setdefault(case.op, {})[case.name] = entry_of(case, with_its_data=False)
    documents = {op: document_of(op, of_op) for op, of_op in entries.items()}
    _write(documents, out)
    done = f"{len(cases) - len(skip_reasons):,} of {len(cases):,} cases imported" + (
        f" into {out}" if out and documents else ""
    )
    print(*summary(skip_reasons), done, sep="\n", file=sys.stderr if out is None else sys.stdout)
    return _status(skip_reasons, len(cases))


def import_profiles(files: Sequence[Path], selection: Selection, out: Path | None, *, candidates: bool) -> int:
    for name in (*selection.ops, *selection.skipped_ops):
        selection.catalogue.source_of(name)
    if selection.keyword or selection.ids:
        raise InputError("the calls of a profile have no ids yet; select with --op, --dtype or --max-elements")
    tally = tally_of(files, selection, candidates=candidates)
    documents = documents_of(tally, (out or files[0]).stem)
    _write(documents, out, heading_of(tally))
    lines = [*tally.lines(MOST_LISTED if documents else None), ""]
    if tally.has_candidates and not candidates:
        lines.append("--candidates also writes all calls that match an ambiguous row, and names them as candidates.")
    if documents:
        lines.append(written_line(tally, out))
    print(*lines, sep="\n", file=sys.stderr if out is None else sys.stdout, flush=True)
    if not documents:
        raise InputError("no call could be imported; nothing was written")
    return int(Why.UNREAD in tally.left_out)


def _write(documents: Mapping[str, str], out: Path | None, heading: str = "") -> None:
    whole = heading + "---\n".join(documents.values())
    if documents and out is None:
        sys.stdout.buffer.write(whole.encode())  # YAML is UTF-8 in any locale
    elif documents and out:
        is_file = out.suffix.lower() in YAML
        _write_new({out: whole} if is_file else {out / f"{op}.yaml": heading + text for op, text in documents.items()})


def _write_new(files: Mapping[Path, str]) -> None:
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise InputError(f"{path} exists; name another with --out")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def export_cases(cases: Sequence[Case], out: Path) -> int:
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty; name another folder with --out")
    tables: dict[str, list[Mapping[str, str]]] = {}
    skip_reasons = []
    with progress_bar("export", len(cases)) as step:
        for case in cases:
            exported = case.skip_reason or _export(case, out / _REPLAY)
            if isinstance(exported, SkipReason):
                skip_reasons.append(exported)
                report_error(case, exported)
            else:
                tables.setdefault(exported[OP], []).append(exported)
            step()
    for op, rows in tables.items():
        with (out / f"ttk_kernel_{op}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
            writer.writeheader()
            writer.writerows(rows)
    print(
        *summary(skip_reasons),
        f"{len(cases) - len(skip_reasons):,} of {len(cases):,} cases exported to {out}",
        sep="\n",
    )
    if tables:
        print(f"give TTK a table, and --manual-data-dirs {out / _REPLAY}")
    return _status(skip_reasons, len(cases))


def _export(case: Case, root: Path) -> Mapping[str, str] | SkipReason:
    try:
        row, data = kernel_row(case), case.source.data_of(case)
    except NotCoveredError as error:
        return SkipReason("skip", "negative" if case.expect == "reject" else "no_kernel_row", str(error))
    except Exception as error:  # one broken case must not cost the others
        return skip_reason_of(error)
    if (root / row.folder).exists():
        return SkipReason("error", "name_taken", f"another case is exported as {row.folder}")
    (root / row.folder).mkdir(parents=True)
    for name, content in row.files(data):
        (root / row.folder / name).write_bytes(content)
    return row.cells


def _status(skip_reasons: Sequence[SkipReason], total: int) -> int:
    if any(skip_reason.outcome == "error" for skip_reason in skip_reasons):
        return 1
    if len(skip_reasons) == total:
        raise InputError("every case was skipped; nothing was written")
    return 0
