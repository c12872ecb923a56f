"""A simulated GE, laid out as an install, so that the graph route runs without an NPU."""
