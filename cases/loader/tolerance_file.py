"""Users' error budgets: in a case file, or in a file given with --tolerances."""

from pathlib import Path

from opgold.cases.loader.cursor import Cursor, documents
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.compare.policies.names import DEFAULT
from opgold.golden.spec.tolerances import Budget, Tolerances
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.number_types import DType
from opgold.system.errors import InputError
from opgold.system.text import UTF_8


def read_budget(cursor: Cursor) -> Budget:
    cursor.entries(allowed=Budget.model_fields)
    budget: Budget = cursor.read(Budget)
    return budget


def tolerances_for(policy: str, file: Path | None, catalogue: Catalogue, encoding: str = UTF_8) -> Tolerances:
    if file and policy != DEFAULT:
        raise InputError(f"--tolerances holds budgets of the {DEFAULT} policy; those of {policy} are fixed")
    return read_tolerances(file, catalogue, encoding)


def read_tolerances(file: Path | None, catalogue: Catalogue, encoding: str = UTF_8) -> Tolerances:
    if file is None:
        return Tolerances()
    found = documents(file, encoding)
    if len(found) != 1:
        raise InputError(f"{file}: expected one YAML document, found {len(found)}")
    entries = found[0].entries(allowed=Tolerances.model_fields)
    operators: dict[str, dict[DType, Budget]] = {}
    for name, table in entries["operators"].entries().items() if "operators" in entries else ():
        with table.blamed():
            op = catalogue.source_of(name).name
        if op in operators:
            raise table.error("this operator already has an entry")
        operators[op] = _per_dtype(table)
    return Tolerances(dtypes=_per_dtype(entries["dtypes"]) if "dtypes" in entries else {}, operators=operators)


def _per_dtype(table: Cursor) -> dict[DType, Budget]:
    budgets = {}
    for name, entry in table.entries().items():
        with entry.blamed():
            dtype = dtype_named(name)
        if dtype in budgets:
            raise entry.error(f"{dtype} already has an entry")
        if Tolerances().budget(dtype) is None:
            raise entry.error(f"{dtype} is always compared bit for bit")
        budgets[dtype] = read_budget(entry)
    return budgets
