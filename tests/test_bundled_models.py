"""The layers of well-known networks, in cases/suites/models."""

import pytest

from opgold.cases.loader.documents import load_file
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.spec import by_name
from opgold.golden.spec.socs import SOCS
from opgold.golden.spec.traits import work_of
from opgold.runners.execute import Setup, execute
from tests.helpers import ROOT

FOLDER = ROOT / "cases" / "suites" / "models"
MOST_WORK = 4 * 10**9  # about four minutes of one core


def cases_of(**selection):
    return load_suite([FOLDER], Selection(**selection))


def faults_of(case):
    """The rules that it breaks, and the reasons for which nightly would not make such a call."""
    operator = case.source.operator
    known = {**operator.with_lists(case.arguments), "soc": case.soc}
    return case.validation.broken or [each.__name__ for each in operator.well_defined if not by_name.call(each, known)]


@pytest.mark.parametrize("soc", SOCS)
def test_each_layer_is_a_valid_call(soc):
    """A level that a SoC forbids would silently become a negative case."""
    cases = [case for case in cases_of(tier="huge", soc=soc) if case.available]
    assert cases
    assert {case.id: faults for case in cases if (faults := faults_of(case))} == {}


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.yaml")), ids=lambda file: file.stem)
def test_a_file_names_its_source_and_its_cases_name_the_network(file):
    assert "\n# Source: " in file.read_text(encoding="utf-8")
    cases = list(load_file(file, Selection(tier="huge")))
    assert {tuple(case.name.split(".")[:2]) for case in cases} == {("models", file.stem)}
    assert [case.id for case in cases if case.tier == "core" or case.generated or case.repeats_base] == []


def test_the_family_stays_affordable():
    cases = cases_of(tier="nightly")
    assert sum(work_of(case.source.operator, case.arguments, case.validation) for case in cases) < MOST_WORK


def test_a_linear_layer_has_the_layout_that_torch_gives():
    torch = pytest.importorskip("torch")
    [case] = cases_of(ids=["addmm/models.qwen2_5_0_5b.k_proj.base"])
    weight = torch.nn.Linear(896, 128).weight.T
    assert (case.inputs["mat2"].shape, case.inputs["mat2"].layout.strides) == (weight.shape, weight.stride())
    assert execute(case, Setup()).outcome == "pass"
