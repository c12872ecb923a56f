"""`ops` and `new`."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from opgold.cli.contract_page import GENERATED, index_page, page_of, with_generated_end
from opgold.cli.defect_text import case_file_of
from opgold.cli.scaffold.drafting import drafted
from opgold.golden.catalogue.lookup import NAME, Catalogue
from opgold.golden.defects.lookup import all_defects, defect_named, defects_of
from opgold.golden.spec.prototypes import snake_case
from opgold.golden.spec.socs import DEFAULT_SOC
from opgold.system.errors import InputError


def list_operators(known: Catalogue) -> int:
    operators = known.operators()
    width = max(len(operator.name) for operator in operators)
    for operator in operators:
        words = sorted(api.name for api in operator.apis)
        words += ["(yours, in place of the bundled one)"] * known.is_replaced(operator.name)
        print(f"{operator.name:{width}}  {' '.join(words)}".rstrip())
    return 0


def show_operator(known: Catalogue, name: str) -> int:
    print(page_of(known.source_of(name)), end="")
    return 0


def list_defects(known: Catalogue, name: str | None) -> int:
    defects = defects_of(known.source_of(name)) if name else all_defects()
    for each in defects:
        print(f"{each.name} ({', '.join(each.examples)}; CANN {each.versions})\n  {each.summary}")
    if not defects:
        print(f"No defect of upstream is known for {name}.")
    return 0


def show_defect(name: str) -> int:
    print(case_file_of(defect_named(name)), end="")
    return 0


def write_pages(known: Catalogue, folder: Path) -> int:
    """A page that someone has written stays, except for an end that it leaves to this."""
    pages = {f"{name}.md": page_of(known.source_of(name)) for name in known.names}
    pages["catalogue.md"] = index_page(known.operators())
    folder.mkdir(parents=True, exist_ok=True)
    ours = [
        name
        for name in pages
        if not (folder / name).exists() or (folder / name).read_bytes().startswith(GENERATED.encode())
    ]
    for name in ours:
        (folder / name).write_text(f"{GENERATED}\n\n{pages[name]}", encoding="utf-8")
    for name in (name for name in known.names if f"{name}.md" not in ours):
        page = (folder / f"{name}.md").read_bytes().decode(errors="surrogateescape")
        if (new := with_generated_end(page, known.source_of(name))) != page:
            (folder / f"{name}.md").write_bytes(new.encode(errors="surrogateescape"))
    print(f"{len(ours)} pages written to {folder}; {len(pages) - len(ours)} that were not generated are kept")
    return 0


def new(written: str, header: Path | None, folder: Path | None, api: str | None, out: Path) -> int:
    if header and written and not folder:
        name = _free_name(written)
        _write({file: text.encode() for file, text in drafted(name, header, api).items()}, out)
        print(f"then: {shlex.join(['opgold', 'run', '--ops', str(out), '--op', name])}")
    elif folder and not (header or api):
        from opgold.cli.scaffold.from_folder import drafted_from
        from opgold.cli.scaffold.kernels import FolderKernel

        kernel = FolderKernel.of(folder)
        name = _free_name(written or snake_case(kernel.signature.type))
        files, rows = drafted_from(name, kernel)
        _write(files, out)
        for problem in kernel.unread:
            print(f"passed over: {problem}")
        print(f"{kernel.signature.type}: {rows}")
        soc = [] if kernel.soc == DEFAULT_SOC else ["--soc", kernel.soc]
        command = ["opgold", "gen" if kernel.plugin else "list", "--ops", str(out), "--op", name, *soc]
        print(f"then: {shlex.join(command)}")
    else:
        raise InputError("give NAME and --header FILE, perhaps with --api; or give --from FOLDER")
    return 0


def _free_name(written: str) -> str:
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", written.removeprefix("aclnn")).lower().lstrip("_")
    if not NAME.fullmatch(name):
        raise InputError(
            f"an operator's name has letters, digits and _, and starts with a letter; {written!r} does not"
        )
    if name in (known := Catalogue.of()):
        if not (taken := known.source_of(name)).is_bundled:
            raise InputError(f"there is an operator {taken.name} already; choose another name, such as my_{name}")
        print(f"note: with --ops, yours takes the place of the bundled operator {taken.name}")
    return name


def _write(contents: Mapping[str, bytes], out: Path) -> None:
    files = {out / file: content for file, content in contents.items()}
    if existing := [path for path in files if path.exists()]:
        raise InputError(f"{existing[0]} exists; remove it, or name another folder with --out")
    out.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
        is_copy = path.name.startswith("_")
        print(f"written: {path}, " + ("a copy" if is_copy else f"with {content.count(b'# TODO')} places marked TODO"))
