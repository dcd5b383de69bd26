"""The one Jinja2 set-up, for our templates and for users' own."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import jinja2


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
    return _own_environment().get_template(template).render(variables)


@cache
def _own_environment() -> jinja2.Environment:
    return environment(Path(__file__).parent.parent / "templates")
