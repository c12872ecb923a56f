"""`doctor --headers`: hold signatures, the bridge and graph bindings against source trees or an install."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opgold.cli.commands.bindings import examine_bindings, has_protos
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.headers import header_files, read_declarations
from opgold.golden.spec.operator import Api, Operator
from opgold.runners.cann.aclnn import headers
from opgold.runners.cann.graph import install as graph_install
from opgold.runners.cann.runtime.compiler import CompileError
from opgold.system.errors import InputError

Apis = Sequence[tuple[Operator, Api]]


@dataclass(frozen=True)
class Trees:
    """The folders, by what lies below them."""

    with_aclnn: Sequence[Path]
    with_protos: Sequence[Path]
    with_ge: Sequence[Path]

    @classmethod
    def among(cls, folders: Sequence[Path]) -> "Trees":
        with_aclnn, with_protos = (list(filter(has, folders)) for has in (header_files, has_protos))
        with_ge = [folder for folder in folders if graph_install.header_trees([folder])]
        for folder in (each for each in folders if each not in (*with_aclnn, *with_protos, *with_ge)):
            problem = "there is no aclnn_*.h, proto or header of GE below it" if folder.is_dir() else "no such folder"
            raise InputError(f"{folder}: {problem}")
        return cls(with_aclnn, with_protos, with_ge)

    def examine(self, catalogue: Catalogue, apis: Apis) -> int:
        return max(
            _examine_headers(apis, self.with_aclnn) if self.with_aclnn else 0,
            _examine_bridge(self.with_ge) if self.with_ge else 0,
            _examine_protos(catalogue, self.with_protos) if self.with_protos else 0,
        )


def show(mark: str, text: str) -> None:
    print(f"  {mark:9} {text}")


def _examine_bridge(folders: Sequence[Path]) -> int:
    print(f"\nThe bridge to GE, against the headers below {', '.join(map(str, folders))}")
    trees = graph_install.header_trees(folders)
    if missing := [name for name in graph_install.HEADERS if name not in trees]:
        show("MISSING", f"{' and '.join(missing)}; give --headers for both hicann/ge and hicann/metadef")
        return 2
    try:
        graph_install.check_against(trees)
    except CompileError as error:
        show("MISMATCH", str(error))
        return 1
    show("ok", f"it compiles against {', '.join(str(tree / name) for name, tree in trees.items())}")
    return 0


def _examine_protos(catalogue: Catalogue, folders: Sequence[Path]) -> int:
    print(f"\nGraph bindings, against the protos below {', '.join(map(str, folders))}")
    marks = []
    for mark, text in examine_bindings(catalogue, folders):
        show(mark, text)
        marks.append(mark)
    fit, wrong = marks.count("ok"), marks.count("MISMATCH")
    print(f"{fit} match, {wrong} differ, {len(marks) - fit - wrong} not checked because there is no proto or a case")
    return 1 if wrong else 0


def _examine_headers(apis: Apis, folders: Sequence[Path]) -> int:
    print(f"\nSignatures, against the headers below {', '.join(map(str, folders))}")
    declarations = read_declarations(folders)
    lines = []
    # Operators may share a function.
    for api in {(api.name, *((each.name, each.type) for each in api.parameters)): api for _, api in apis}.values():
        files = sorted({str(each.file) for each in headers.declarations_of(api, declarations)})
        if problems := headers.mismatches(api, declarations):
            mark, text = "MISMATCH", "; ".join(problems)
        elif files:
            mark, text = "ok", ", ".join(files)
        elif api.generated:
            mark, text = "no header", "generated at build time, so a source tree has none; an install does"
        else:
            mark, text = "no header", "not below these folders; it may belong to another repository"
        lines.append((mark, f"{api.name}: {text}"))
    marks = [mark for mark, _ in lines]
    for line in lines if set(marks) != {"no header"} else ():  # as in GE's tree, which has a few of its own
        show(*line)
    wrong = marks.count("MISMATCH")
    print(
        f"{marks.count('ok')} match, {wrong} differ, {marks.count('no header')} not checked because there is no header"
    )
    return 1 if wrong else 0
