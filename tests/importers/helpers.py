import csv
import io
import json
from textwrap import dedent

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.ttk.finding import Plugins

PAD = {
    "op_name": "pad_v2",
    "input_shapes": "((2, 3), (4,), (1,))",
    "input_dtypes": "('float32', 'int32', 'float32')",
    "output_shapes": "((3, 6),)",
    "output_dtypes": "('float32',)",
    "attributes": "{'paddings': [[1, 0], [1, 2]], 'constant_values': 7}",
    "input_data_ranges": "((-1, 1),)",
    "absolute_precision": "1e-08",
    "is_enabled": "True",
}
TWICE = {
    "op_name": "twice",
    "input_shapes": "((4, 50),)",
    "input_dtypes": "('float32',)",
    "output_shapes": "((4, 50),)",
    "output_dtypes": "('float32',)",
}
DECLARATION = '__golden__ = {"kernel": {"twice": "golden"}}\n'


def table_text(*rows):
    rows = [{"testcase_name": f"row{number}", **row} for number, row in enumerate(rows)]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
    return path


def table(folder, *rows, name="cases.csv"):
    return write(folder / name, table_text(*rows).encode())


def plugin(folder, text, declaration=DECLARATION, name="golden.py"):
    write(folder / name, "import numpy as np\n" + declaration + dedent(text))
    return folder


def load(*paths, plugins=(), promote=False, timeout=300, **selection):
    return load_suite(paths, Selection(plugins=Plugins(tuple(plugins), promote, timeout), **selection))


def only_case(folder, row, **options):
    [case] = load(table(folder, row), **options)
    return case


def made(folder, row, text, declaration=DECLARATION, **options):
    """The inputs and goldens of one row, as lists of values."""
    case = only_case(folder, row, plugins=[plugin(folder, text, declaration)], **options)
    assert case.skip_reason is None
    data = case.source.data_of(case)
    return [each.wide() for each in data.inputs.values()], [each.golden.wide() for each in data.expected.values()]


def skip_reasons(cases):
    return [case.skip_reason and (case.skip_reason.outcome, case.skip_reason.reason) for case in cases]


def tensor_item(dtype, shape, values=(-1, 1), **more):
    return {
        "name": "",
        "type": "tensor",
        "required": True,
        "dtype": dtype,
        "shape": shape,
        "range_values": values,
        **more,
    }


def attribute(value, dtype="int", kind="attr", name=""):
    if isinstance(value, tuple):
        return [attribute(each, dtype, "attrs") for each in value]
    return {"name": name, "type": kind, "required": True, "dtype": dtype, "shape": None, "range_values": value}


def atk_pad(x=None, pad=(1, 2), value=7, **more):
    inputs = [x or tensor_item("fp32", [2, 3]), attribute(pad), attribute(value, "double", "scalar")]
    return {"aclnn_name": "ConstantPadNd", "inputs": inputs, **more}


def atk_file(folder, *cases):
    entries = [{"id": number, **case} if isinstance(case, dict) else case for number, case in enumerate(cases)]
    return write(folder / "atk_cases.json", ("[\n" + ",\n".join(map(json.dumps, entries)) + "\n]").encode())
