"""The only code that runs a plugin. It has a process of its own."""
