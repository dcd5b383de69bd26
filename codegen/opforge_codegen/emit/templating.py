"""The one Jinja2 set-up, for our templates and for users' own."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import jinja2


@cache
def environment(folder: Path) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder, encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def render_template(template: str, /, **variables: object) -> str:
    folder = Path(__file__).parent.parent / "templates"
    return environment(folder).get_template(template).render(variables)
