"""Fixes that were read while the generator was written."""
