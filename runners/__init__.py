"""What a backend did with a case."""
