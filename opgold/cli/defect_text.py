"""A known defect of upstream as text: for an operator's page, and as a case file."""

from collections.abc import Sequence
from textwrap import wrap

from opgold.golden.defects.declaration import Defect

_WIDTH = 118


def section_of(defects: Sequence[Defect]) -> str:
    """In Markdown. Empty if there are none."""
    parts = []
    for each in defects:
        facts = "".join(f"\n- {name}: {text}" for name, text in _facts(each).items())
        parts += [f"### {each.name}", f"{each.summary}\n{facts}\n- Smallest case: `opgold ops --defect {each.name}`"]
    return "\n\n".join(["## Known defects of upstream", *parts]) if parts else ""


def case_file_of(defect: Defect) -> str:
    lines = [f"{defect.name}: {defect.summary}", *(f"{name}: {text}" for name, text in _facts(defect).items())]
    lines += ["Save this as a file, and run it with: opgold run FILE --backend aclnn --no-upstream-defects"]
    parts = (part for line in lines for part in wrap(line, _WIDTH, subsequent_indent="  ", break_on_hyphens=False))
    return "".join(f"# {part}\n" for part in parts) + defect.suite


def _facts(defect: Defect) -> dict[str, str]:
    return {
        "Calls": defect.calls,
        "Fails as": str(defect.symptom),
        "SoCs": ", ".join(defect.socs),
        "CANN": defect.versions,
        "Evidence": str(defect.evidence),
    }
