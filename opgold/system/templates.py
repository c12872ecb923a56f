"""Templates for the source files that opgold writes."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2


def source_template(file: Path, filters: Mapping[str, Callable[..., Any]] | None = None) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(file.parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= filters or {}
    return environment.get_template(file.name)
