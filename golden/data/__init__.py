"""Seeded input data."""
