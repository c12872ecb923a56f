"""What a run stores in its folder."""
