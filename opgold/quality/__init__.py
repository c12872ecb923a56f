"""How good a suite is: its score against planted faults, and its lint."""
