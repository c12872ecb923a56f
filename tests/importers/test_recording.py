"""`opgold.record`, and msprobe's dump.json, which is recorded too."""

import json
import re
from contextlib import nullcontext
from threading import get_ident

import pytest
import torch

from opgold import load_cases, record, run_cases
from opgold.cases.importers.models.aten import RULES
from opgold.cases.importers.models.calls import LeftOutError, Why
from opgold.cases.importers.models.recording import Recorder, add_operations, keeping_whole
from opgold.cases.importers.models.tally import Tally
from opgold.cases.loader.selection import Selection
from opgold.golden.expected import evaluate, generate_inputs
from opgold.golden.tensor.number_types import Integer
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.traced.call import tensors_in
from opgold.golden.traced.tensors import from_torch
from tests.helpers import CATALOGUE, ROOT
from tests.importers.torch_calls import CALLS

SOC = "ascend910b"  # which has circular_pad


def step(name):
    shapes, function, *_ = CALLS[name]
    torch.manual_seed(0)
    inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
    if (result := function(*inputs)).requires_grad:
        result.backward(torch.randn_like(result))
    return [result, *(each.grad for each in inputs if each.grad is not None)]


@pytest.mark.parametrize("mode", [nullcontext, torch.no_grad, torch.inference_mode, lambda: torch.device("meta")])
def test_each_call_is_recorded_and_its_result_unchanged(mode):
    for name, (*_, forward, backward) in CALLS.items():
        recorder, tally = Recorder(CATALOGUE), Tally(Selection(CATALOGUE, soc=SOC))
        with mode():
            plain = step(name)
            with keeping_whole(), recorder.watching():
                recorded = step(name)
        assert all(one.is_meta or torch.equal(one, other) for one, other in zip(plain, recorded, strict=True)), name
        add_operations(recorder.operations, tally)
        wanted = {*forward.split(), *(backward.split() if len(plain) > 1 else ())}
        assert wanted <= {entry.fitted.case.op for entry in tally.entries.values()}, name
        assert set(tally.left_out) <= {Why.NO_KERNEL, Why.NO_OPERATOR}, name


def test_the_recorded_cases_pass(tmp_path):
    with record(tmp_path / "m.yaml", soc=SOC):
        for name in CALLS:
            step(name)
    assert set(run_cases(load_cases(tmp_path / "m.yaml", soc=SOC))["outcome"]) == {"pass"}


class Comparing(Recorder):
    """It gives each case the tensors of the call itself, and holds its golden against torch's result."""

    def noted(self, func, args, kwargs, run):
        if self._noting:
            return run()
        self._noting.add(get_ident())
        tensors = [(self.described(each), from_torch(each)) for each in tensors_in((args, kwargs))]
        self._noting.clear()
        self.operations.clear()
        result = super().noted(func, args, kwargs, run)
        self.seen.append((next(iter(self.operations)), tensors, result))
        return result


@pytest.mark.parametrize("name", [name for name in CALLS if name not in ("in_place", "contiguous")])
def test_a_case_computes_what_the_call_did(name):
    (recorder := Comparing(CATALOGUE)).seen = []
    with keeping_whole(), recorder.watching():
        step(name)
    compared = 0
    for operation, tensors, result in recorder.seen:
        try:
            fit = operation.fitted(Selection(CATALOGUE, soc=SOC))
        except LeftOutError:
            continue
        if fit.case.op == "permute":  # its input is the storage, and not the view
            continue
        inputs = generate_inputs(fit.case)
        if fit.case.op == "convolution_backward":
            tensors = [*tensors[1:], tensors[0]]
        for key, spec in fit.case.inputs.items():
            is_index = isinstance(spec.dtype, Integer)
            alike = (at for at, (each, _) in enumerate(tensors) if isinstance(each.dtype, Integer) == is_index)
            if at := [at for at in alike if tensors[at][0].size == spec.size]:
                data = tensors.pop(at[0])[1].data
                inputs[key] = Tensor(spec.dtype, data.astype(spec.dtype.storage).reshape(spec.shape))
        golden = next(iter(evaluate(fit.case, inputs).values())).golden.wide()
        actual = from_torch(tensors_in(result)[0]).wide()
        assert golden.ravel() == pytest.approx(actual.ravel(), rel=1e-3, abs=1e-4), operation.name
        compared += 1
    assert compared


def test_an_overload_with_other_kinds_of_argument_is_left_out(tmp_path, capsys):
    x = torch.randn(4)
    with record(tmp_path / "m.yaml"):
        torch.isin(x, x)
        x.abs()
    assert [case.op for case in load_cases(tmp_path / "m.yaml")] == ["abs"]
    assert "no operator for this overload" in capsys.readouterr().out


def test_an_overload_finds_its_own_operator(tmp_path):
    x, places = torch.rand(2, 3, 4), torch.arange(12).view(3, 4).expand(2, 3, 4).contiguous()
    zeros = torch.zeros_like(places)
    with record(tmp_path / "m.yaml"):
        x.median(), x.median(1), x.nanmedian(0, True), x.kthvalue(2, 1), x.bernoulli(), x.bernoulli(0.25)
        x.scatter_reduce(1, zeros, x, "amax", include_self=False), torch.ops.aten.max_unpool2d(x, places, [5, 6])
    found = {case.op: case.attributes for case in load_cases(tmp_path / "m.yaml")}
    assert found.keys() == {
        *("median", "median_dim", "nanmedian_dim", "kthvalue"),
        *("bernoulli", "bernoulli_tensor", "scatter_reduce", "max_unpool2d"),
    }
    assert (found["bernoulli"]["prob"], found["scatter_reduce"]["reduce"], found["kthvalue"]["k"]) == (0.25, 3, 2)


@pytest.mark.skipif(torch.__version__ < "2.4", reason="some rules are for later operations")
def test_each_rule_names_an_operation_of_torch():
    assert [name for name in RULES if "." not in name and not hasattr(torch.ops.aten, name)] == []


def test_strides_attributes_and_counts(tmp_path, capsys):
    x, layer = torch.randn(6, 20), torch.nn.Linear(8, 3)
    with record(tmp_path / "模型 1.yaml"), torch.no_grad():
        for _ in range(3):
            layer(x[:, 2:18:2]).softmax(0).lgamma()
        x.t().reshape(2, 10, 6).permute(2, 0, 1).contiguous()
        torch.randn(2, 3, 4).permute(2, 0, 1).contiguous()
    addmm, softmax, permute = load_cases(tmp_path / "模型 1.yaml")
    mat1, mat2 = addmm.inputs["mat1"], addmm.inputs["mat2"]
    assert (mat1.strides, mat1.offset, mat2.strides, softmax.attributes["dim"]) == ((20, 2), 2, (1, 8), 0)
    assert (permute.inputs["self"].shape, permute.attributes["dims"]) == ((2, 3, 4), (2, 0, 1))
    assert addmm.id.startswith("addmm/模型_1.float32-")
    assert "# addmm: 3 calls" in (tmp_path / "模型 1.yaml").read_text(encoding="utf-8")
    assert re.search(r"7 calls  in 3 cases.*3 calls  lgamma", capsys.readouterr().out, re.DOTALL)


def test_a_model_too_large_for_memory_is_recorded_on_meta(tmp_path):
    with torch.device("meta"), record(tmp_path / "m.yaml"):
        table = torch.nn.Embedding(200_000, 16384, dtype=torch.bfloat16)
        table(torch.zeros(8, 4096, dtype=torch.int64)).sum().backward()
    recorded = {case.op for case in load_cases(tmp_path / "m.yaml")}
    assert recorded == {"normal", "index_select", "sum", "embedding_backward"}
    assert (tmp_path / "m.yaml").stat().st_size < 4000  # no index is written out


def test_fused_paths_and_random_numbers_stay_as_they_are(tmp_path):
    layer, x = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True), torch.randn(2, 5, 16)

    def results():
        torch.manual_seed(1)
        lstm = torch.nn.LSTM(16, 16)
        with torch.inference_mode():
            return torch.cat([layer.train()(x), layer.eval()(x), lstm(x)[0]])

    with record(tmp_path / "m.yaml"):
        recorded = results()
    assert torch.equal(recorded, results())


def test_counts_and_masks_are_read_where_there_are_values(tmp_path, capsys):
    def calls():
        torch.ones(3, 2).repeat_interleave(torch.tensor([2, 0, 1]), dim=0, output_size=3).exp()

    with record(tmp_path / "m.yaml"):
        calls()
    assert load_cases(tmp_path / "m.yaml")[0].inputs["repeats"].integers() == [2, 0, 1]
    with record(tmp_path / "m.yaml"), torch.device("meta"):
        calls()
    assert "unknown values of repeats" in capsys.readouterr().out


def test_no_other_file_is_replaced_and_an_error_writes_nothing(tmp_path):
    (mine := tmp_path / "mine.yaml").write_text("op: exp\n")
    with pytest.raises(ValueError, match="is not a recording"), record(mine):
        pytest.fail("the model ran")
    with pytest.raises(ZeroDivisionError), record(tmp_path / "m.yaml"):
        _ = torch.ones(1).exp(), 1 / 0
    with pytest.raises(ValueError, match="nothing was written"), record(tmp_path / "m.yaml"):
        torch.ones(1).lgamma()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("mine.yaml", "op: exp\n")]
    assert not torch._C._dispatch_has_kernel_for_dispatch_key("aten::_pad_circular", "AutogradCPU")


def test_the_manuals_example_on_meta(tmp_path, monkeypatch):
    page = (ROOT / "docs/models.md").read_text(encoding="utf-8")
    [example] = [code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if '"meta"' in code]
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert {"addmm", "bmm", "softmax_backward", "layer_norm"} <= {case.op for case in load_cases("layer.yaml")}


def tensor(*shape, dtype="float32", low=-2.5, high=3.0, grad=False):
    statistics = {"Max": high, "Min": low, "Mean": None, "Norm": None}
    return {
        "type": "torch.Tensor",
        "dtype": f"torch.{dtype}",
        "shape": list(shape),
        **statistics,
        "requires_grad": grad,
    }


def plain(value):
    return {"type": type(value).__name__, "value": value}


def forward(*args, gives, **kwargs):
    return {"input_args": list(args), "input_kwargs": kwargs, "output": [gives]}


@pytest.fixture
def dumped(tmp_path, opgold):
    def call(data, **more):
        dump = {"task": "statistics", "level": "mix", "framework": "pytorch", "data": data, **more}
        (tmp_path / "step 0").write_text("\ufeff" + json.dumps(dump, indent=1), encoding="utf-8")
        ended = opgold("import", tmp_path / "step 0", "--out", out := tmp_path / "m.yaml")
        return ended, {case.op: case for case in (load_cases(out) if out.exists() else [])}

    return call


def test_a_dump_forward_and_backward(dumped):
    x, weight, y = tensor(1, 2, 8, 8), tensor(4, 2, 3, 3, grad=True), tensor(1, 4, 4, 4)
    ended, cases = dumped(
        {
            "Functional.conv2d.0.forward": forward(x, weight, None, [plain(2), plain(2)], padding=plain(1), gives=y),
            "Module.conv.Conv2d.forward.0": forward(x, gives=y),
            "Functional.softmax.0.forward": forward(y, dim=plain(1), gives=y),
            "Tensor.__getitem__.0.forward": forward(
                y, [plain(0), {"type": "slice", "value": [1, None, None]}], gives=tensor(3, 4, 4)
            ),
            "Tensor.to.0.forward": forward(
                y,
                plain("npu:0"),
                {"type": "torch.dtype", "value": "torch.float16"},
                gives=tensor(1, 4, 4, 4, dtype="float16"),
            ),
            "NPU.npu_rms_norm.0.forward": forward(tensor(3, 16), tensor(16), epsilon=plain(1e-3), gives=tensor(3, 16)),
            "Torch.lgamma.0.forward": forward(y, gives=y),
            "Torch.lgamma.1.forward": forward(x, gives=x),
            "Functional.conv2d.0.backward": {"input": [y], "output": [weight]},
            "Functional.gelu.7.backward": {"input": [y], "output": [y]},
        }
    )
    assert set(cases) == {"conv2d", "softmax", "cast", "rms_norm", "convolution_backward"}
    assert (cases["conv2d"].attributes["stride"], cases["softmax"].attributes["dim"]) == ((2, 2), 1)
    assert cases["convolution_backward"].attributes["output_mask"] == (False, True, False)
    assert cases["rms_norm"].attributes["epsilon"] == 1e-3
    for words in ("10 records: 1 of modules", "2 calls  Torch.lgamma", "lacks its forward call", "9 calls  in all"):
        assert words in ended.stdout
    assert set(run_cases(cases.values())["outcome"]) == {"pass"}


def test_statistics_give_ranges_where_that_is_sound(dumped):
    ids, half = tensor(2, 7, dtype="int64", low=0, high=999), {"dtype": "float16"}
    _, cases = dumped(
        {
            "Torch.exp.0.forward": forward(tensor(9, low=-4, high=1), gives=tensor(9)),
            "Torch.exp.1.forward": forward(tensor(9, low=0, high=2), gives=tensor(9)),
            "Tensor.__mul__.0.forward": forward(
                tensor(9, low=1, high=1), tensor(9, low=float("-inf")), gives=tensor(9)
            ),
            "Torch.add.0.forward": forward(
                tensor(9, low=-65504, **half), tensor(9, low=None, **half), gives=tensor(9, **half)
            ),
            "Functional.embedding.0.forward": forward(ids, tensor(50, 4), gives=tensor(2, 7, 4)),
        }
    )
    ranges = {op: [(each.fill.low, each.fill.high) for each in case.inputs.values()] for op, case in cases.items()}
    assert ranges == {
        "exp": [(-4, 2)],
        "mul": [(-1, 1)] * 2,
        "add": [(-1, 1)] * 2,
        "index_select": [(-2.5, 3), (0, 49)],
    }


def test_a_dump_made_under_autocast(dumped):
    _, cases = dumped(
        {"Functional.linear.0.forward": forward(tensor(3, 8), tensor(5, 8), gives=tensor(3, 5, dtype="bfloat16"))}
    )
    assert (set(cases), cases["matmul"].main_input.dtype.name) == ({"cast", "matmul"}, "bfloat16")


def test_a_dump_cannot_call_what_it_likes(dumped, tmp_path):
    target = plain(str(tmp_path / "saved"))
    ended, _ = dumped(
        {
            f"{home}.save.0.forward": forward(tensor(1), target, gives=None)
            for home in ("Torch", "Aten", "Functional.torch")
        }
    )
    assert "3 calls  of operators that opgold lacks" in ended.stdout
    assert not (tmp_path / "saved").exists()


def test_a_bad_record_costs_that_record(dumped):
    good = forward(tensor(9), gives=tensor(9))
    ended, cases = dumped(
        {
            "Torch.exp.0.forward": good,
            "Torch.exp.1.forward": {},
            "odd\nop: x": 1,
            "Torch.tanh.0.forward": forward(tensor(9), gives=tensor(8)),
        }
    )
    assert (ended.returncode, list(cases)) == (1, ["exp"])
    assert "2 calls  unreadable" in ended.stdout
    assert "the dump has float32[8]" in ended.stdout
    assert "only those of pytorch" in dumped({}, framework="mindspore")[0].stderr
