"""Versions of CANN, as installs and users write them."""

import re
import unicodedata
from dataclasses import dataclass, field

from opgold.system.errors import InputError, describe

# Builds such as 9.1.T6 and 9.2.0.B050 may be from any time before the release, so they count as the earliest.
_STAGES = {"t": 0, "b": 0, "dev": 0, "alpha": 1, "beta": 2, "rc": 3, "pre": 4}
_RELEASED = (5, 0)
_FORM = re.compile(
    r"(?:cann[-_ ]*)?v?(?P<major>\d{1,4})\.(?P<minor>\d{1,4})"
    r"(?:\.(?P<patch>\d{1,4})|[-._]?rc[-._]?(?P<candidate>\d{1,4}))?"
    r"(?P<rest>(?:[-._+a-z][-._+a-z0-9]{0,64})?)",
    re.ASCII,
)
_NUMBERS_OF_A_BUILD = re.compile(r"(\.\d+)*")
_STAGE = re.compile(rf"[-._]?({'|'.join(_STAGES)})(?![a-z])[-._]?(\d*)")


@dataclass(frozen=True, order=True)
class CannVersion:
    rank: tuple[int, ...]
    text: str = field(compare=False)

    def __str__(self) -> str:
        return self.text


def version_in(text: str) -> CannVersion | None:
    """None if it is no version. Up to 8.3, the releases X.Y.RC1 to X.Y.RC3 came before X.Y.0."""
    plain = unicodedata.normalize("NFKC", text).replace("。", ".").strip().strip("\"'")
    if not (form := _FORM.fullmatch(plain.lower())):
        return None
    release = (0, int(form["candidate"])) if form["candidate"] else (1, int(form["patch"] or 0))
    rest = form["rest"]
    if stage := _STAGE.match(rest):
        step = (_STAGES[stage[1]], int(stage[2] or 0))
        release = (0, 0) if stage[1] == "t" and not (form["patch"] or form["candidate"]) else release
    elif _NUMBERS_OF_A_BUILD.fullmatch(rest) or re.match(r"[-._]?(spc|post)\d", rest):
        step = _RELEASED
    elif form["patch"] or form["candidate"]:  # such as the date of a daily build
        step = (0, 0)
    else:
        return None
    return CannVersion((int(form["major"]), int(form["minor"]), *release, *step), plain[form.start("major") :])


def version_named(text: str) -> CannVersion:
    if not isinstance(text, str) or not (version := version_in(text)):
        raise InputError(f"a version of CANN is a text such as 8.5.0, 8.3.RC1 or 9.0.0-beta.2, not {describe(text)}")
    return version


NEWEST = CannVersion((10**4,), "newest")  # after every change that is declared
OLDEST_MODELLED = version_named("8.5.0")  # upstream's history begins there


def contract_version(asked: str) -> CannVersion:
    """Of --cann."""
    try:
        return NEWEST if str(asked).strip().lower() == NEWEST.text else version_named(asked)
    except InputError as error:
        raise InputError(f"--cann: {error}; the word {NEWEST} is accepted too") from None
