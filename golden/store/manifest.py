"""The manifest of a stored case."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import xxhash
from pydantic import ConfigDict, Field, ValidationError, model_validator
from pydantic_core import to_json

from opgold.golden.spec.arithmetic import Arithmetic
from opgold.golden.spec.case import Expect
from opgold.golden.spec.fields import CaseId, Count, DTypeName, Record, Shape
from opgold.golden.spec.tolerances import Budget, Standard
from opgold.golden.store import cache_stamp
from opgold.golden.tensor.fills import values
from opgold.golden.tensor.literals import as_number
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.ttk.origin import Origin
from opgold.system.errors import InputError
from opgold.system.limits import start_of

FORMAT = 1
MANIFEST = "manifest.json"
_OPENING = b'{\n "format": 1,\n "case": '
Role = Literal["input", "golden", "reference", "scale", "overflow"]


class StoreError(InputError):
    """Stored data cannot be used."""

    reason = "damaged_data"
    remedy = "`opgold gen` writes it again"


class MissingError(StoreError):
    reason = "missing_data"


class StaleError(StoreError):
    reason = "stale_data"


class LaterFormatError(StoreError):
    reason = "later_format"
    remedy = "upgrade opgold"


class Descriptor(Record):
    model_config = ConfigDict(extra="ignore")

    name: str
    dtype: DTypeName
    shape: Shape
    format: str | None
    # Only for a view: how to lay it out on a device. The file is row-major, unless there is a `c0`.
    strides: Shape | None = None
    offset: Count = 0
    storage_shape: Shape | None = None
    c0: Annotated[int, Field(gt=0)] | None = None  # with it, the file holds the padded blocks of the format
    padding: int | float | str | None = None  # what their padding holds; by default 0, and anything in an output
    packed_in: DTypeName | None = None

    @model_validator(mode="after")
    def _can_be_laid_out(self) -> "Descriptor":
        if self.c0 and (why := self.spec.why_not_blocked()):
            raise ValueError(why)
        return self

    @property
    def spec(self) -> TensorSpec:
        spec = TensorSpec(self.dtype, self.shape, format=self.format)
        if not self.c0:
            return spec
        padding = None if self.padding is None else values(self.dtype, [as_number(self.padding)]).elements
        return spec.but(strides=self.strides, c0=self.c0, padding=padding, packed_in=self.packed_in, is_blocked=True)


class StoredTensor(Descriptor):
    role: Role
    file: Annotated[str, Field(pattern=r"^\w[\w.]*$")] | None  # None: an oversized input of a negative case
    hash: str | None
    independent: bool = False  # an input of independent random elements
    via: DTypeName | None = None  # a reference that is rounded to this dtype before the output's
    unbiased: bool = False  # a reference that the bias gate applies to
    exact: bool = False  # a reference of sums that no order rounds, where their scale is 0
    hf32: bool = False  # a golden of products in HF32
    standard: Standard | None = None  # a plugin's golden


class Manifest(Record):
    model_config = ConfigDict(extra="ignore")

    format: int = FORMAT
    case: CaseId
    op: str
    expect: Expect
    attrs: dict[str, Any]
    tensors: tuple[StoredTensor, ...]
    outputs: tuple[Descriptor, ...]  # to pass to the operator, also in a negative case
    rules: tuple[str, ...]
    statuses: tuple[int, ...]
    api: str
    api_limits: tuple[str, ...]
    cann: str = ""  # the version that `expect` and the four keys above follow, where the newest contract says otherwise
    null_parameter: str | None = None
    factor: str
    level: str
    tolerance: Budget | None
    arithmetic: Arithmetic = Field(default_factory=Arithmetic)
    soc: str  # the name of the chip
    follows: str = ""  # the SoC whose contracts it borrows, if it does
    seed: int
    generator: int
    fingerprint: str
    plugin: Origin | None = None
    several_answers: bool = False  # the goldens may be one right answer among others
    inconclusive: str = ""  # why no output could pass under the built-in tolerances

    @property
    def is_negative(self) -> bool:
        """A call that only an earlier version of CANN refuses still has its goldens."""
        return self.expect == "reject" and not any(each.role == "golden" for each in self.tensors)

    @property
    def case_hash(self) -> str:
        return self.fingerprint.partition("-")[0]

    @property
    def code_hash(self) -> str:
        return self.fingerprint.partition("-")[2]

    def text(self) -> str:
        content = {"format": self.format, **self.model_dump(mode="json", exclude_defaults=True)}
        return to_json({**content, "checksum": _checksum(content)}, indent=1).decode() + "\n"


def read_manifest(folder: Path) -> Manifest:
    try:
        return _read(folder / MANIFEST)
    except StoreError:
        cache_stamp.withdraw(folder.resolve().parent.parent)
        raise


def _read(path: Path) -> Manifest:
    try:
        content = json.loads(start_of(path))
    except (FileNotFoundError, NotADirectoryError):
        raise MissingError(f"{path} does not exist") from None
    except (ValueError, RecursionError) as error:
        raise StoreError(f"{path} is not JSON: {error}") from None
    version = content.get("format") if isinstance(content, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise LaterFormatError(f"{path} has format {version}, but this opgold reads up to {FORMAT}")
    if version != FORMAT:
        raise StoreError(f"{path} is not an opgold manifest")
    try:
        manifest = Manifest.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise StoreError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if content.pop("checksum", None) != _checksum(content):
        raise StoreError(f"{path} has changed since it was written")
    return manifest


def was_a_manifest(path: Path) -> bool:
    """Whether a file that cannot be read as one has been cut, zeroed or changed, and is not someone else's."""
    content = start_of(path)
    return _OPENING.startswith(content.rstrip(b"\0")[: len(_OPENING)]) or b'"fingerprint"' in content


def _checksum(content: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(content, sort_keys=True).encode())
