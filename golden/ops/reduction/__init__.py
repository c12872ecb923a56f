"""Sums, means, scans, extremes and norms along axes."""
