"""Gates, losses and optimisers."""
