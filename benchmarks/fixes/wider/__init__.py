"""Fixes from a wider filter, which were labelled last and which the generator was never tuned on."""
