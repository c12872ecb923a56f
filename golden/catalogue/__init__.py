"""Where operators come from, and which code their goldens depend on."""
