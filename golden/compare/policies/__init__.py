"""The tolerance policies: rules that say whether an output is near enough."""
