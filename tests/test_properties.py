"""The YAML loader, the header parser and the dtype codecs, on seeded random input."""

import tempfile
from pathlib import Path

import numpy as np
import yaml
from hypothesis import given
from hypothesis import strategies as st

from opgold.cases.loader.cursor import documents
from opgold.golden.spec import headers
from opgold.golden.tensor.dtypes import DTYPES, INT4
from opgold.golden.tensor.literals import parse_number
from opgold.golden.tensor.number_types import Float
from opgold.golden.tensor.tensors import Tensor, from_device_bytes
from opgold.system.errors import InputError

FLOATS = st.sampled_from([dtype for dtype in DTYPES if isinstance(dtype, Float)])
WORDS = st.text("gkxy_ 用例:#,[", min_size=1, max_size=5)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**64), 2**64) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


def read(content):
    with tempfile.NamedTemporaryFile(suffix=".yaml") as file:
        Path(file.name).write_bytes(content)
        return [document.data() for document in documents(Path(file.name))]


@given(DATA, st.booleans(), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_yaml_reads_back_however_it_is_saved(data, flow, line_end, encoding):
    document = {"once": data, "again": data}  # a list or a mapping becomes an alias
    text = "# 注释\n" + yaml.safe_dump(document, default_flow_style=flow, allow_unicode=True, sort_keys=False)
    assert repr(read(text.replace("\n", line_end).encode(encoding))) == repr([document])


@given(st.lists(st.sampled_from([*"[]{},:-?&*!|>'\"#\t\n\0 a01.e", ": ", "- ", "<<: ", "&a ", "*a", "---\n", "\n  "])))
def test_any_text_is_read_or_refused_in_one_line_with_its_place(pieces):
    try:
        outcome = f"{len(read(''.join(pieces).encode()))} documents"
    except InputError as error:
        outcome = str(error)
    assert "\n" not in outcome
    assert outcome.endswith(" documents") or ".yaml:" in outcome


@given(st.integers(-(2**70), 2**70) | st.floats() | st.complex_numbers(allow_nan=False).filter(lambda z: z.imag))
def test_a_number_is_read_as_python_writes_it(number):
    np.testing.assert_equal(parse_number(repr(number)), number)


GAPS = st.sampled_from([" ", "\n    ", "\t", "\r\n", " /* int a, */ ", " // aclnnStatus aclnnNot(int b);\n"])
TYPES = st.sampled_from(["aclTensor *", "aclIntArray *", "aclOpExecutor * *", "int64_t", "double", "bool", "char *"])


@given(st.lists(st.tuples(TYPES, st.from_regex("p[a-zA-Z0-9_]{0,6}", fullmatch=True), st.booleans())), st.data())
def test_a_header_gives_its_parameters_however_it_is_laid_out(parameters, data):
    listed = " , ".join(f"{'const ' * is_const}{kind} {name}" for kind, name, is_const in parameters[:6])
    words = f"ACLNN_API aclnnStatus aclnnIt ( {listed} ) ;".split()
    body = "".join(word + data.draw(GAPS) for word in words)
    text = f'#define X \\\n  int aclnnNot(int);\nextern "C" {{\n/** aclnnStatus aclnnNot(); 注释 */\n{body}}}\n'
    [found] = headers.parse(text, Path())
    assert (found.result, found.name) == ("aclnnStatus", "aclnnIt")
    assert list(zip(found.types, found.names, strict=True)) == [
        (kind.replace(" ", ""), name) for kind, name, _ in parameters[:6]
    ]


@given(st.lists(st.sampled_from([*'(),;*"#\\\n ', "/*", "*/", "//", "const ", "int ", " aclnnA", "x"])))
def test_any_text_gives_only_whole_declarations(pieces):
    found = list(headers.parse("int aclnnFirst(int x);\n" + "".join(pieces), Path()))
    assert found[0].name == "aclnnFirst"
    assert all(len(each.types) == len(each.names) for each in found)


def elements(dtype, raw):
    whole = len(raw) // dtype.storage.itemsize * dtype.storage.itemsize
    codes = np.frombuffer(raw[:whole], np.uint8) & (15 if dtype.bits == 4 else 1 if dtype.name == "bool" else 255)
    return codes.view(dtype.storage)


@given(st.sampled_from([*DTYPES, INT4]), st.binary(max_size=64))
def test_elements_survive_device_bytes(dtype, raw):
    tensor = Tensor(dtype, elements(dtype, raw))
    assert tensor.device_bytes().size == tensor.spec.nbytes
    assert from_device_bytes(dtype, tensor.shape, tensor.device_bytes()).tobytes() == tensor.data.tobytes()


@given(FLOATS, st.binary(min_size=8, max_size=64))
def test_a_value_of_a_float_rounds_to_its_own_code(dtype, raw):
    codes = elements(dtype, raw)
    is_nan, again = np.isnan(dtype.widen(codes)), dtype.round(dtype.widen(codes))
    assert again[~is_nan].tobytes() == codes[~is_nan].tobytes()
    assert np.isnan(dtype.widen(again[is_nan])).all()


@given(FLOATS, st.lists(st.floats(-1, 1), min_size=2), st.integers(-150, 127))
def test_rounding_keeps_order_and_errs_by_half_an_ulp_at_most(dtype, fractions, exponent):
    values = np.sort(np.clip(np.ldexp(fractions, exponent), *dtype.bounds))
    rounded = dtype.nearest(values)
    assert (np.diff(rounded) >= 0).all()
    assert (np.abs(rounded - values) <= dtype.ulp(np.abs(values)) / 2).all()
