"""What each ATen operation does to the bounds of its operands. The others are decomposed into these."""
