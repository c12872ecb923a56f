"""Templates for the source files that opgold writes."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2


def source_template(file: Path, filters: Mapping[str, Callable[..., Any]] | None = None) -> jinja2.Template:
    """It includes others by their path from its own folder, or from the one above."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(file.parents[:2]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= filters or {}
    return environment.get_template(file.name)
