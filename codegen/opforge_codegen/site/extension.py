"""How the site reads Markdown: text stays text, and nothing is fetched from another host."""

from __future__ import annotations

import html
import re
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from markdown.core import Markdown
from markdown.extensions import Extension
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor

from opforge_codegen.emit.reference.grids import Picture
from opforge_codegen.emit.reference.markup import FORMULA
from opforge_codegen.emit.templating import render_template
from opforge_codegen.site.formulas import Formulas

_WEB_LINK = re.compile(r"(https?://|mailto:)", re.IGNORECASE)
_LOCAL_LINK = re.compile(r"(?!/)[\w./#%~+ -]+")


class Pictures:
    """Carries the grids of examples past Markdown, in which raw HTML is switched off."""

    def __init__(self) -> None:
        self._drawn: dict[str, str] = {}
        self.custom_fence = {"name": "grids", "class": "grids", "format": self._format}

    def fence(self, picture: Picture) -> str:
        key = str(len(self._drawn))
        self._drawn[key] = render_template("grids.html.j2", picture=picture)
        return f"```grids\n{key}\n```"

    def _format(self, source: str, *_: object, **__: object) -> str:
        return self._drawn.get(source) or f"<pre>{html.escape(source)}</pre>"


class ReferenceExtension(Extension):
    def __init__(self, attachments: list[str]) -> None:
        """`attachments` are the names of the manual's files that are not pages."""
        self._attachments = attachments

    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.deregister("html_block")
        md.inlinePatterns.deregister("html")
        # After code spans, and before backslashes are read as escapes.
        md.inlinePatterns.register(Formulas(FORMULA, md), "opforge_formulas", 185)
        # After fenced code is set aside, and after MkDocs has resolved the links.
        md.preprocessors.register(_DropComments(md), "opforge_comments", 20)
        md.treeprocessors.register(_Tidy(md, self._attachments), "opforge_tidy", -10)


class _DropComments(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        return ["" if re.fullmatch(r"<!--.*-->\s*", line) else line for line in lines]


class _Tidy(Treeprocessor):
    def __init__(self, md: Markdown, attachments: list[str]) -> None:
        super().__init__(md)
        self._attachments = attachments

    def run(self, root: Element) -> None:
        for image in list(root.iter("img")):
            if not _LOCAL_LINK.fullmatch(source := image.get("src", "")):
                image.tag, image.text = "a", image.get("alt") or source
                image.attrib = {"href": source}
        for link in list(root.iter("a")):
            target = link.get("href", "")
            if not _WEB_LINK.match(target) and not self._is_on_site(target):
                link.tag, link.attrib = "span", {}
        for table in root.iter("table"):
            _label_cells(table)

    def _is_on_site(self, target: str) -> bool:
        """A manual also links to the sources around it, which the site does not hold."""
        folder, _, name = unquote(target.partition("#")[0]).rpartition("/")
        is_page = name.endswith(".html") or (not folder and (not name or name.endswith(".md")))
        return bool(_LOCAL_LINK.fullmatch(target)) and (is_page or name in self._attachments)


def _label_cells(table: Element) -> None:
    """On a phone a row is shown as a card, in which each cell needs its column's heading."""
    headings = ["".join(cell.itertext()) for cell in table.iter("th")]
    for row in table.iter("tr"):
        for heading, cell in zip(headings, row.iter("td"), strict=False):
            cell.set("data-label", heading)
    # GitHub needs `\|` for a bar in a table, even in code. Python-Markdown keeps the backslash.
    for code in table.iter("code"):
        code.text = (code.text or "").replace("\\|", "|")
