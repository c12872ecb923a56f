"""A file of known failures for a person to review."""

import re
from collections.abc import Sequence

import yaml

from opgold.reports.analysis.proposed_known import Proposal
from opgold.reports.records.run_info import RunInfo

_LONGEST_COMMENT = 300


def known_failures_text(proposals: Sequence[Proposal], info: RunInfo) -> str:
    """One list, so that it can be appended to another such file."""
    heading = _comments(
        f"Proposed from the run of {info.started}: {info.title}.",
        "Review each entry, and write its reason. Then give this file to --known-failures.",
    )
    return "\n".join([heading, *(_entry(each, info) for each in proposals)])


def _entry(proposal: Proposal, info: RunInfo) -> str:
    symptom, example = proposal.symptom, min(proposal.failures, key=lambda result: result.elements or 0)
    entry = {
        "case": proposal.cases[0] if len(proposal.cases) == 1 else list(proposal.cases),
        "when": list(map(str, proposal.when)),
        "expect": example.expect,
        "backend": info.backend,
        "soc": info.soc,
        "fails_as": example.reason,
        "tensors": list(symptom.tensors),
        "status": list(symptom.statuses),
        "step": symptom.step,
        "reason": f"Not reviewed yet; first seen in {example.case}",
    }
    given = {key: value for key, value in entry.items() if value}
    comments = _comments(
        f"Failures: {len(proposal.failures):,}. {proposal.basis}", f"For example, {example.case}: {example.message}"
    )
    return comments + yaml.safe_dump(
        [given], sort_keys=False, allow_unicode=True, default_flow_style=False, width=10**6
    )


def _comments(*lines: str) -> str:
    """A library's message may hold anything, and must not end the comment."""
    printable = ("".join(each if each.isprintable() else " " for each in line) for line in lines)
    return "".join(f"# {re.sub(' +', ' ', line)[:_LONGEST_COMMENT]}\n" for line in printable)
