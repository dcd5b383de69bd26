"""Renders a user's own Jinja2 template over the model."""

from __future__ import annotations

import traceback
from pathlib import Path

import jinja2

from opforge_codegen import names
from opforge_codegen.diagnostics import Diagnostic, Location, SchemaError, Source, UsageError
from opforge_codegen.emit.json_model import as_data
from opforge_codegen.emit.templating import environment
from opforge_codegen.model import OpSet


def output_name(template: Path) -> str:
    return template.stem if template.suffix in (".j2", ".jinja", ".jinja2") else template.name


def render_user_template(template: Path, op_set: OpSet) -> str:
    """Raises SchemaError at the line of the template that fails."""
    if not template.is_file():
        raise UsageError(f"{template}: no such file")
    jinja = environment(template.parent)
    jinja.filters.update(camel_case=names.camel_case, snake_case=names.snake_case)
    data = as_data(op_set)
    try:
        return jinja.get_template(template.name).render(data, model=data)
    except Exception as error:  # A template is a program, and may raise anything.
        raise SchemaError([_diagnose(error, template)]) from None


def _diagnose(error: Exception, template: Path) -> Diagnostic:
    path, line = str(template), 1
    # Jinja2 gives each template a frame of its own, with the template's file name and line.
    for frame, number in traceback.walk_tb(error.__traceback__):
        if "__jinja_exception__" in frame.f_globals and Path(frame.f_code.co_filename).is_file():
            path, line = frame.f_code.co_filename, number
    if isinstance(error, jinja2.TemplateNotFound):
        message = f"there is no template '{error.name}' in {template.parent}"
    elif isinstance(error, jinja2.TemplateError):
        message = str(error.message)
    else:
        message = f"{type(error).__name__}: {error}"
    lines = Path(path).read_text(encoding="utf-8-sig", errors="replace").split("\n")
    return Diagnostic(Location(Source(path, tuple(lines)), line), message)
