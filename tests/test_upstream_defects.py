"""Each known defect of upstream is complete, and its smallest case has its trigger. `-k NAME` tests one."""

from pathlib import Path

import pytest

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.cli.defect_text import case_file_of
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.defects import lookup
from opgold.golden.defects.lookup import all_defects
from opgold.golden.expected import generate_inputs
from opgold.golden.spec import by_name
from opgold.golden.spec.socs import SOCS
from opgold.runners.cann.runtime.messages import Step
from opgold.runners.result import FAILURE_REASONS
from tests.importers.helpers import load, plugin, table, write

CATALOGUE = Catalogue()
each_defect = pytest.mark.parametrize("defect", all_defects(), ids=lambda defect: defect.name)


def test_names_are_unique_and_each_folder_is_installed():
    assert len({each.name for each in all_defects()}) == len(all_defects())
    files = Path(lookup.__file__).parent.glob("*/*.py")
    assert [file for file in files if not file.with_name("__init__.py").exists()] == []


@each_defect
def test_an_entry_is_as_narrow_as_its_kind_of_failure_allows(defect):
    symptom, kinds = defect.symptom, set(defect.symptom.fails_as)
    assert kinds
    assert kinds <= set(FAILURE_REASONS)
    assert symptom.statuses or not kinds & {"wrongly_rejected", "wrong_status"}
    assert symptom.step or not kinds & {"crash", "timeout"}
    assert symptom.step in ("", *(step.value for step in Step))
    assert symptom.tensors or defect.damaged or not kinds & {"input_modified", "overrun"}
    assert (defect.summary[-1], defect.calls[-1]) == (".", ".")
    assert set(defect.socs) <= set(SOCS)
    assert not defect.fixed_in or defect.since < defect.fixed_in
    operators = [CATALOGUE.operator_named(op) for op in defect.examples]
    assert set(defect.breaks) <= {rule for each in operators for rule in each.rules_by_name}
    tensors = {tensor.key for each in operators for tensor in (*each.inputs, *each.outputs)}
    assert set(symptom.tensors) <= {*tensors, "workspace"}


@each_defect
def test_the_printed_case_meets_the_contract_and_the_trigger(defect, tmp_path):
    (file := tmp_path / "case.yaml").write_text(case_file_of(defect), encoding="utf-8")
    tested = set()
    for soc in defect.socs:
        if ops := [op for op in defect.examples if soc in CATALOGUE.operator_named(op).dtypes]:
            for case in load_suite([file], Selection(CATALOGUE, ops=ops, soc=soc)):
                assert defect.is_triggered_by(case, generate_inputs(case), deterministic=True), (case, soc)
                validation = case.validation
                assert not validation.api_limits
                assert validation.statuses or not validation.broken  # or a device would not be asked
                tested.add(case.op)
    assert tested == set(defect.examples)


def labels_of(case):
    met = lookup.triggered(lookup.defects_in(case.soc, None), case, generate_inputs(case.declared.case))
    return [lookup.label_of(each, case) for each in met]


def test_a_row_that_stays_its_plugins_has_the_defects_of_its_call(tmp_path):
    row = {
        "api_name": "aclnnIndexAddV2",
        "tensor_view_shapes": "((3, 2), (1,), (1, 2), (3, 2))",
        "tensor_dtypes": "('float32', 'int64', 'float32', 'float32')",
        "input_data_ranges": "((0, 1), (0, 2), (0, 1))",
        "scalar_dtypes": "('float32',)",
        "attributes": "{'dim': 0, 'alpha': 1.0, 'mode': 0}",
    }
    golden = "def golden(self, dim, index, source, alpha, mode, out, **_): ..."
    plugin(tmp_path / "plugins", golden, '__golden__ = {"aclnn": {"aclnnIndexAddV2": "golden"}}\n')
    path = table(tmp_path, row, {**row, "tensor_view_strides": "((1, 3), None, None, None)"})
    header = write(
        tmp_path / "include/aclnn_index_add_v2.h",
        "aclnnStatus aclnnIndexAddV2GetWorkspaceSize(const aclTensor *self, int64_t dim, const aclTensor *index, "
        "const aclTensor *source, const aclScalar *alpha, int64_t mode, aclTensor *out, uint64_t *workspaceSize, "
        "aclOpExecutor **executor);",
    )
    cases = load(path, plugins=[tmp_path / "plugins"], headers=[header.parent])
    assert [case.source.has_contract for case in cases] == [False, False]
    assert list(map(labels_of, cases)) == [["index_add_v2_writes_to_self:self"], []]


def test_the_commands_show_them(opgold):
    assert "index_add_writes_to_self" in opgold("ops", "--defects").stdout
    assert "opgold ops --defect index_add_writes_to_self" in opgold("ops", "index_add").stdout
    assert "did you mean 'index_add_writes_to_self'" in opgold("ops", "--defect", "index_add_writes_self").stderr


@pytest.mark.slow
@each_defect
def test_a_trigger_can_be_asked_of_any_call_and_spares_some(defect):
    soc = defect.socs[-1]
    ops = [op for op in defect.examples if soc in CATALOGUE.operator_named(op).dtypes]
    cases = load_suite([], Selection(CATALOGUE, ops=ops, soc=soc))
    needs_data = by_name.takes(defect.trigger, "data")
    met = [defect.is_triggered_by(it, generate_inputs(it) if needs_data else {}, deterministic=True) for it in cases]
    assert not all(met)
