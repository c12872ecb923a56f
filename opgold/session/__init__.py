"""A run: its settings, its hosts, and pytest-xdist, which schedules it."""
