"""Sums, means and scans along axes."""
