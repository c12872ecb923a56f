import pickle
import random
import subprocess
import sys
import zipfile
from collections import OrderedDict
from contextlib import suppress

import ml_dtypes
import numpy as np
import pytest
import safetensors.torch
import torch

from opgold import load_cases
from opgold.golden.data.files import saved_tensor
from opgold.golden.expected import generate_inputs
from opgold.golden.store.fingerprint import identity
from opgold.system.errors import InputError

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4) - 7.5
T = torch.from_numpy(X)
TORCH_DTYPES = ["float16", "bfloat16", "float32", "float64", "complex64", "bool", "int8", "uint8", "int16", "uint16"]
TORCH_DTYPES += ["int32", "uint32", "int64", "uint64", "float8_e5m2", "float8_e4m3fn", "float8_e8m0fnu"]
SAVERS = {
    "x.pt": torch.save,
    "old.pth": lambda x, path: torch.save(x, path, _use_new_zipfile_serialization=False),
    "x.safetensors": lambda x, path: safetensors.torch.save_file({"x": x.contiguous()}, path, metadata={"a": "b"}),
}


@pytest.fixture
def read(write):
    def call(file, **more):
        path = write("permute", self={"file": file, **more}, dims=[0] * 9, expect="reject")  # so any dtype loads
        return generate_inputs(load_cases(path)[0])["self"]

    return call


@pytest.fixture(autouse=True)
def _in_small_pieces(monkeypatch):
    monkeypatch.setattr(saved_tensor, "_PIECE_BYTES", 24)


def bits_of(x):
    return x.resolve_conj().resolve_neg().contiguous().reshape(-1).clone().view(torch.uint8).numpy().tobytes()


@pytest.mark.parametrize("name", ["x.pt", "old.pth"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.sparse_coo_tensor([[1, 0, 1]], T[0].bfloat16(), (3, 4), check_invariants=True),
        lambda: T[0].relu().to_sparse_csr(),
        lambda: T[1].to_sparse_bsc((1, 2)),
        lambda: torch.zeros(2, 3).to_sparse(),
    ],
)
def test_a_sparse_tensor_is_written_out(read, tmp_path, name, make):
    SAVERS[name](x := make(), tmp_path / name)
    assert (read(name).shape, read(name).data.tobytes()) == (x.shape, bits_of(x.to_dense()))


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("dtype", TORCH_DTYPES)
def test_each_dtype_of_torch(read, tmp_path, name, dtype):
    if not hasattr(torch, dtype) or ("float8" in dtype and torch.__version__ < "2.2"):
        pytest.skip(f"torch {torch.__version__} cannot save {dtype}")
    SAVERS[name](x := T.abs().to(getattr(torch, dtype))[1:].transpose(0, 2), tmp_path / name)
    found = read(name)
    assert (found.dtype.name, found.shape, found.data.tobytes()) == (
        dtype.removesuffix("fnu") if "e8m0" in dtype else dtype,
        (4, 3, 1),
        bits_of(x),
    )


@pytest.mark.parametrize("name", ["x.pt", "old.pth"])
@pytest.mark.parametrize(
    "x",
    [
        T[:, ::2, 1:],
        T[1, 2, 3],
        T[0, :, :1].expand(2, 3, 5),
        T.reshape(-1).unfold(0, 4, 2),
        torch.nn.Parameter(T.clone()),
        torch.complex(T, T + 1).conj(),
        torch.complex(T, T + 1).conj().imag,
        T[:, :0],
    ],
)
def test_a_saved_view_is_read_as_torch_shows_it(read, tmp_path, name, x):
    SAVERS[name](x, tmp_path / name)
    assert np.array_equal(read(name).data, x.detach().resolve_conj().resolve_neg().numpy())


@pytest.mark.parametrize(
    "x",
    [
        np.asfortranarray(X),
        X.astype(">f2"),
        np.asfortranarray(X.astype(">i8")),
        (X + 1j).astype(">c8"),
        X > 0,
        np.array(2.5),
        np.zeros((0, 3), "i2"),
    ],
)
def test_numpy_in_any_order_of_axes_and_bytes(read, tmp_path, x):
    np.save(tmp_path / "x.npy", x)
    np.savez(tmp_path / "x.npz", other=X, x=x)
    np.savez_compressed(tmp_path / "packed.npz", other=X, x=x)
    for found in (read("x.npy"), read("x.npz", key="x"), read("packed.npz", key="x")):
        assert (found.dtype.name, found.shape, found.data.tolist()) == (x.dtype.name, x.shape, x.tolist())


@pytest.mark.parametrize("name", ["bfloat16", "float8_e5m2", "float8_e4m3fn", "float4_e2m1fn"])
def test_types_that_numpy_lacks(read, tmp_path, name):
    x = X.astype(getattr(ml_dtypes, name))
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "bits.npy", x.view(f"u{x.itemsize}").astype(f">u{x.itemsize}"))
    for file in ("x.npy", "bits.npy"):
        assert np.array_equal(read(file, dtype=name).wide(), x.astype(np.float64))


@pytest.mark.skipif(not hasattr(torch, "float4_e2m1fn_x2"), reason="this torch cannot save them")
def test_four_bit_elements_come_in_pairs(read, tmp_path):
    (tmp_path / "x.bin").write_bytes(bytes([0x21, 0x43, 0xF5]))
    assert read("x.bin", dtype="float4_e2m1", shape=[5]).data.tolist() == [1, 2, 3, 4, 5]
    pairs = torch.tensor([[0x21, 0x43], [0x65, 0x87]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    for name, save in SAVERS.items():
        save(pairs, tmp_path / name)
        assert read(name).data.tolist() == [[1, 2, 3, 4], [5, 6, 7, 8]]


def test_a_key_leads_through_dicts_and_lists(read, tmp_path):
    weights = torch.nn.Linear(2, 3).state_dict()
    torch.save({"step": 7, "model": weights, "args": [T, (None, T + 1)], 5: {1, 2}}, tmp_path / "检查点 1.PT")
    assert np.array_equal(read("检查点 1.PT", key="model.bias").data, weights["bias"])
    assert np.array_equal(read("检查点 1.PT", key="args.1.1").data, X + 1)


def rewritten(path, change, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, change(name.partition("/")[2], content))


def test_a_file_from_an_npu_or_a_big_endian_machine(read, tmp_path):
    ours, theirs = b"torch._utils\n_rebuild_tensor_v2", b"torch_npu.utils.storage\n_rebuild_npu_tensor"
    torch.save(T, tmp_path / "x.pt")
    changed = {"byteorder": b"big", "data/0": X.astype(">f4").tobytes()}
    rewritten(tmp_path / "x.pt", lambda name, old: changed.get(name, old.replace(ours, theirs)), zipfile.ZIP_DEFLATED)
    assert np.array_equal(read("x.pt").data, X)


def test_the_same_data_is_the_same_case_in_any_file(case_of, tmp_path):
    np.save(tmp_path / "x.npy", np.asfortranarray(X))
    X.tofile(tmp_path / "x.bin")
    for name, save in SAVERS.items():
        save(T, tmp_path / name)
    inputs = [{"file": name} for name in ("x.npy", *SAVERS)] + [{"file": "x.bin", "dtype": "fp32", "shape": [2, 3, 4]}]
    assert {identity(case_of("exp", self=each)) for each in inputs} == {"ecb81f3b785be6fd"}
    np.save(tmp_path / "x.npy", -X)
    assert identity(case_of("exp", self=inputs[0])) != "ecb81f3b785be6fd"


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("name", ["x.pt", "old.pth", "plain.pt", "x.npy", "plain.npy", "x.npz"])
def test_no_code_is_run(read, tmp_path, name):
    payload, path = Payload(tmp_path / "ran"), tmp_path / name
    if name in SAVERS:
        SAVERS[name](OrderedDict(x=T, other=payload), path)
    elif name.startswith("plain"):
        path.write_bytes(pickle.dumps(payload))
    else:
        (np.save if name == "x.npy" else np.savez)(path, np.array([payload]))
    with pytest.raises(ValueError, match=r"suite.yaml:\d+: cases.it.self.file: .*(no code is run|pickled|not start)"):
        read(name)
    assert not (tmp_path / "ran").exists()


def test_torch_is_not_even_loaded(write, tmp_path):
    torch.save(T.bfloat16(), tmp_path / "x.pt")
    script = "import opgold, sys; print(opgold.load_cases(sys.argv[1])[0].inputs['self'], 'torch' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", script, write("exp", self={"file": "x.pt"})], text=True)
    assert said == "bfloat16[2, 3, 4] False\n"


def test_a_tensor_cannot_reach_beyond_its_storage(read, tmp_path):
    torch.save(T, tmp_path / "x.pt")
    rewritten(tmp_path / "x.pt", lambda name, old: old[:-4] if name == "data/0" else old)
    with pytest.raises(ValueError, match="cut short by 4 bytes"):
        read("x.pt")


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
@pytest.mark.parametrize("name", [*SAVERS, "x.npy", "x.npz"])
def test_a_damaged_file_gives_a_load_error_and_no_crash(read, tmp_path, name):
    path, chance = tmp_path / name, random.Random(0)
    if name in SAVERS:
        SAVERS[name](T, path)
    else:
        (np.save if name == "x.npy" else np.savez_compressed)(path, X)
    whole = path.read_bytes()
    for length in range(0, len(whole), len(whole) // 20):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"suite.yaml:\d+: cases.it.self.file: "):
            read(name)
    for _ in range(150):
        at = chance.randrange(len(whole))
        path.write_bytes(whole[:at] + bytes([chance.randrange(256)]) + whole[at + 1 :])
        with suppress(InputError):
            read(name)


@pytest.mark.parametrize(
    ("entry", "line", "message"),
    [
        ("file: gone.npy", 5, "gone.npy does not exist"),
        ("file: data\\x.npy", 5, "folders take /"),
        ("file: .", 5, "is a folder"),
        ("file: x.bin", 5, "give its `dtype` and `shape`"),
        ("dtype: float32|shape: [5, 5]|file: x.bin", 7, "has 96 bytes, but float32[5, 5] takes 100"),
        ("dtype: bool|shape: [96]|file: x.bin", 7, "a bool is 0 or 1"),
        ("file: x.npy|dtype: float16", 6, "holds float32[2, 3, 4], not float16"),
        ("file: x.npy|dtype: bfloat16", 6, "holds float32[2, 3, 4], not bfloat16"),
        ("file: x.npy|shape: [4, 3, 2]", 6, "but `shape` is [4, 3, 2]"),
        ("file: x.npy|key: x", 6, "one tensor without a name"),
        ("file: x.npy|range: [0, 1]", 5, "give `range` or `file`, not both"),
        ("file: x.npy|at: {24: 1}", 6, "not a valid index among 24"),
        ("file: x.npy|strides: [0, 4, 1]", 3, "in one place, but their values in"),
        ("file: two.pt", 5, "holds 2 tensors; name one with `key`: weight, bias"),
        ("file: two.pt|key: bais", 6, "did you mean 'bias'"),
        ("dtype: int8|shape: [1]|key: x", 7, "`key` needs a `file`"),
        ("file: brain.npy", 5, "16 bits and no type; `dtype` must name bfloat16"),
        ("file: text.npy", 5, "not a dtype that opgold supports"),
        ("file: sparse.pt", 5, "found index 7"),
        ("file: pointer.safetensors", 5, "git lfs pull"),
    ],
)
def test_a_bad_input_is_a_load_error_with_its_line(opgold, suite, tmp_path, entry, line, message):
    for name, x in {"x": X, "brain": X.astype(ml_dtypes.bfloat16), "text": np.array(["a"])}.items():
        np.save(tmp_path / f"{name}.npy", x)
    X.tofile(tmp_path / "x.bin")
    torch.save({"weight": T, "bias": T}, tmp_path / "two.pt")
    torch.save(torch.sparse_coo_tensor([[7]], [1.0], (3,), check_invariants=False), tmp_path / "sparse.pt")
    suite("version https://git-lfs.github.com/spec/v1\n", "pointer.safetensors")
    ending = opgold("list", suite("op: exp\ncases:\n  it:\n    self:\n      " + entry.replace("|", "\n      ")))
    assert ending.returncode == 2
    assert f"suite.yaml:{line}: " in ending.stderr
    assert message in ending.stderr
