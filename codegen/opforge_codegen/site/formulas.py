"""Turns `$...$` into MathML, which browsers draw with no script and no font from elsewhere."""

from __future__ import annotations

import html
import re
from xml.etree.ElementTree import Element

from markdown.inlinepatterns import InlineProcessor
from markdown.util import AtomicString

# TeX can also ask for links and styles, and these leave those out.
_ATTRIBUTES = re.compile(
    "accent|accentunder|columnalign|display|displaystyle|fence|form|height|linethickness|lspace"
    "|mathvariant|maxsize|minsize|movablelimits|rspace|scriptlevel|stretchy|width"
)
# A few lines of macros can expand without bound.
_DEFINITION = re.compile(r"\\(def|[a-z]*command|[a-z]*environment|DeclareMathOperator)\b")


class Formulas(InlineProcessor):
    """A formula that cannot be read is shown as code."""

    def handleMatch(  # type: ignore[override]  # It narrows its own base class in the same way.
        self, m: re.Match[str], data: str
    ) -> tuple[Element, int, int]:
        # Imported here because it reads a large table, and most sets have no formulas.
        from latex2mathml.converter import convert_to_element

        source, display = html.unescape(m[2]), "block" if m[1] == "$$" else "inline"
        try:
            math = (
                None if _DEFINITION.search(source) else convert_to_element(source, display=display)
            )
        except Exception:  # Its errors have no common base.
            math = None
        if math is None:
            code = Element("code")
            code.text = AtomicString(html.escape(source, quote=False))
            return code, m.start(), m.end()
        for node in math.iter():
            node.attrib = {k: v for k, v in node.attrib.items() if _ATTRIBUTES.fullmatch(k)}
            node.text = AtomicString(html.unescape(node.text or ""))
        return math, m.start(), m.end()
