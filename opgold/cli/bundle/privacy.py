"""What is taken out of a text before it goes into a bundle."""

import os
import platform
import re

_SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!OR_)|COOKIE|PRIVATE|KEY|PROXY|(^|_)(AK|SK)$", re.IGNORECASE
)
_LEAST_SECRET = 6  # characters; a shorter value would be found in any text
_IN_A_URL = re.compile(r"(?<=://)[^/\s@]+(?=@)")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_QUOTED_OUTPUT = re.compile(r"\.? Its last output:.*", re.DOTALL)
_NUMBER = re.compile(r"(?<![\w./])(?:\.?\d[\w.]*(?:(?<=[eE])[-+]\d+)?|nan\b|inf\b)(?<!\.)", re.IGNORECASE | re.ASCII)
_BEFORE_A_FACT = re.compile(r"(\bphase|\breturned|\bstatus|\bwithin|\bshould get) $")


def anonymous(text: str) -> str:
    """A library may print any variable, so the values of those that look secret go too."""
    secrets = [value for name, value in os.environ.items() if _SECRET_NAME.search(name) and len(value) >= _LEAST_SECRET]
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    home = os.path.expanduser("~").rstrip("/")  # noqa: PTH111 - pathlib raises where a container's user has none
    if len(home) > 1:
        text = re.sub(rf"(?<![\w/.-]){re.escape(home)}(?![\w.-])", "~", text)
    if len(host := platform.node()) >= _LEAST_SECRET:
        text = re.sub(rf"(?<![\w/-]){re.escape(host)}(?![\w-])", "[host]", text)
    return _CONTROLS.sub("", _IN_A_URL.sub("[hidden]", text))


def without_values(message: str) -> str:
    """A library's message may quote an element, and a kernel may print a whole tensor. Statuses and steps stay."""
    text = _QUOTED_OUTPUT.sub("", message)

    def masked(number: re.Match[str]) -> str:
        return number[0] if _BEFORE_A_FACT.search(text, 0, number.start()) else "#"

    return " ".join(_NUMBER.sub(masked, text).split())
