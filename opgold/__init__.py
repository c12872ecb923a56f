"""Golden data and system tests for Huawei Ascend CANN operators. See docs/python.md."""

import os
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Case",
    "StoredCase",
    "__version__",
    "assert_matches",
    "check_kernel",
    "load_cases",
    "load_golden",
    "load_results",
    "record",
    "run_cases",
]

if TYPE_CHECKING:
    import pandas

    from opgold.api import Case, StoredCase, assert_matches, check_kernel, load_cases, load_golden, record, run_cases
else:

    def __getattr__(name: str) -> object:
        """On first use, so that a worker or `--help` does not wait for NumPy."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from opgold import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


def load_results(folder: str | os.PathLike[str], *, per_output: bool = False) -> "pandas.DataFrame":
    """
    The results in a run's folder, with the columns of results.csv, or with `per_output` those of outputs.csv.

    Raises ValueError for a folder that holds no run, or a damaged one. Warns if the run has not finished.
    """
    from opgold.reports.records.loading import load  # here, so that a worker or `--help` does not wait for pandas

    return load(folder, per_output=per_output)
