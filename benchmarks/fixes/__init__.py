"""Real bugs of upstream, and whether the generated cases trigger them."""
