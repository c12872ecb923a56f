"""What an operator's C++ says of it: its REG_OP proto and its definition. The source is parsed, and never run."""
