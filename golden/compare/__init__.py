"""Whether an output is right: policies, verdicts and patterns of bad elements."""
