"""The first draft of an operator's two files, from its header or its page."""
