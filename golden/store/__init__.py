"""Goldens on disk: OUT/<op>/<name>/ holds raw .bin files and a manifest.json."""
