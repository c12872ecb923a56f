"""Golden data and system tests for Huawei Ascend CANN operators."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas

__version__ = "0.1.0"
__all__ = ["__version__", "load_results"]


def load_results(folder: str | os.PathLike[str], *, per_output: bool = False) -> "pandas.DataFrame":
    """
    The results in a run's folder, with the columns of results.csv, or with `per_output` those of outputs.csv.

    Raises ValueError for a folder that holds no run, or a damaged one. Warns if the run has not finished.
    """
    from opgold.reports.records.loading import load  # here, so that a worker or `--help` does not wait for pandas

    return load(folder, per_output=per_output)
