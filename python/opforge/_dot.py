"""Programs as Graphviz graphs."""

from __future__ import annotations

from opforge import _native
from opforge.errors import UnsupportedError


class Dot(str):
    """Graphviz source, which Jupyter shows as a picture if the program `dot` is installed."""

    __slots__ = ()

    def to_svg(self) -> str:
        """The picture, drawn by `dot`."""
        import subprocess

        try:
            drawn = subprocess.run(
                ["dot", "-Tsvg"], input=self, capture_output=True, encoding="utf-8", check=True
            )
        except FileNotFoundError:
            raise UnsupportedError("drawing needs the program `dot`: install Graphviz") from None
        except subprocess.CalledProcessError as error:
            raise UnsupportedError(f"`dot` could not draw the graph: {error.stderr}") from None
        return drawn.stdout

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        try:
            return {"image/svg+xml": self.to_svg(), "text/plain": str(self)}
        except UnsupportedError as error:
            return {"text/plain": f"// {' '.join(str(error).split())}\n{self}"}


def to_dot(program: _native.Expr | _native.Module) -> Dot:
    """The program as a Graphviz graph, with an edge from each value to its users."""
    return Dot(_native.dot_source(program))
