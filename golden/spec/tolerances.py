"""Error budgets: per dtype, overridden per operator or case."""

from functools import cache
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field

from opgold.golden.spec.fields import DTypeName, Record
from opgold.golden.tensor.number_types import Complex, DType

_Amount = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]


class Budget(Record):
    """The three parts add up."""

    ulp: Annotated[_Amount, Field(ge=1)] = 1
    rtol: _Amount = 0
    atol: _Amount = 0

    @property
    def is_least(self) -> bool:
        return self.ulp == 1 and not (self.rtol or self.atol)

    def __str__(self) -> str:
        extras = [f"{name} {amount:g}" for name, amount in (("rtol", self.rtol), ("atol", self.atol)) if amount]
        return " + ".join([f"{self.ulp:g} ULP", *extras])


class Standard(Record):
    """What `default` means for a plugin's golden."""

    budget: Budget
    policy: str = ""  # that its spec asks for, in place of the budget
    constants: dict[str, float] = Field(default_factory=dict)  # of the published rules, that its spec or row changes


class Tolerances(Record):
    dtypes: dict[DTypeName, Budget] = Field(default_factory=dict)
    operators: dict[str, dict[DTypeName, Budget]] = Field(default_factory=dict)

    def budget(
        self, dtype: DType, op: str = "", of_case: Budget | None = None, usual: Budget | None = None
    ) -> Budget | None:
        """The most specific budget, or None where the comparison is bit for bit. `usual` replaces the built-in one."""
        keys = (dtype, dtype.part) if isinstance(dtype, Complex) else (dtype,)
        if keys[-1] not in _built_in().dtypes:
            return None
        tables = (self.operators.get(op, {}), self.dtypes, {dtype: usual} if usual else _built_in().dtypes)
        return of_case or next(table[key] for table in tables for key in keys if key in table)


@cache
def _built_in() -> Tolerances:
    return Tolerances.model_validate(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()))
