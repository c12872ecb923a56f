"""How a run went."""
