from dataclasses import replace

import pytest

from opgold.reports.frame import accuracy, to_frame, write_csv
from opgold.runners.execute import Setup, result_of
from tests.helpers import bundled, result_rows


def result(**changes):
    return replace(result_of(bundled()[0], Setup(), "pass"), **changes)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@A1", "'@A1"),
        ("-1+cmd", "'-1+cmd"),
        ("-1", "-1"),
        ("-inf", "-inf"),
        ('用,"例\n', '用,"例\n'),
    ],
)
def test_text_stays_text_in_a_spreadsheet(tmp_path, text, cell):
    write_csv(to_frame([result(message=text)]), tmp_path / "results.csv")
    [row] = result_rows(tmp_path).values()
    assert row["message"] == cell


def test_accuracy_is_the_worst_of_the_cases_that_were_compared():
    compared = [result(checked="values", elements=5, bad=bad, tolerance_used=used) for bad, used in [(0, 0.5), (2, 3)]]
    [row] = accuracy(to_frame([*compared, result(checked="contract")])).to_dict("records")
    assert [row[key] for key in ("cases", "elements", "bad", "tolerance_used")] == [2, 10, 2, 3]
