"""Builds the reference, and a manual beside it, into a static site with MkDocs Material."""

from __future__ import annotations

import io
import json
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException

from opforge_codegen.conventions import DEFAULT_SET
from opforge_codegen.diagnostics import UsageError
from opforge_codegen.emit.reference.pages import Reference
from opforge_codegen.model import OpSet
from opforge_codegen.output import write_tree
from opforge_codegen.site.extension import Pictures

_ASSETS = Path(__file__).parent / "assets"
# These need the site's address, or serve only those who debug the theme.
_LEFT_OUT = re.compile(r"404\.html|sitemap\.xml(\.gz)?|.*\.map")

Navigation = list[Any]


def build_site(
    op_sets: Sequence[OpSet], manual: Path | None, *, show_source: bool = True
) -> dict[str, bytes]:
    """The files of the site. With a manual, the reference goes below `reference/`.

    Each set after the first has a folder of its own there.
    """
    op_set, pictures = op_sets[0], Pictures()
    manual_files = _read_folder(manual) if manual else {}
    sources: dict[str, str | bytes] = {}
    navigation: Navigation = []
    for each in op_sets:
        root = "reference/" * bool(manual) + f"{each.name}/" * (each is not op_set)
        pages = Reference(each, pictures.fence, show_source=show_source).pages()
        sources |= {root + path: page for path, page in pages.items()}
        # Every page repeats the navigation, so that holds only the indexes, which list the ops.
        indexes = [root + path for path in pages if "/" not in path]
        navigation += [{f"Reference: {each.name}": indexes}] if root else indexes
    if manual:
        navigation = [*_manual_navigation(manual_files), *navigation]
        if not {"README.md", "index.md"} & manual_files.keys():
            sources["index.md"] = f"# {op_set.name}\n\nSee the [reference](reference/index.md).\n"
    sources |= manual_files | {f"assets/{n}": data for n, data in _read_folder(_ASSETS).items()}

    with tempfile.TemporaryDirectory(prefix="opforge-") as scratch:
        write_tree(Path(scratch, "pages"), {"pages": sources})
        attachments = [Path(path).name for path in manual_files if not path.endswith(".md")]
        settings = _settings(op_set, navigation, attachments) | {
            "docs_dir": f"{scratch}/pages",
            "site_dir": f"{scratch}/site",
        }
        config = load_config(io.StringIO(json.dumps(settings, ensure_ascii=False)))
        config.mdx_configs["pymdownx.superfences"] = {"custom_fences": [pictures.custom_fence]}
        try:
            build(config)
        except (MkDocsException, UnicodeDecodeError) as error:
            raise UsageError(f"MkDocs could not build the site: {error}") from None
        files = _read_folder(Path(scratch, "site"))
    return {path: data for path, data in files.items() if not _LEFT_OUT.fullmatch(path)}


def _settings(op_set: OpSet, navigation: Navigation, attachments: list[str]) -> dict[str, object]:
    palettes = [
        {"media": f"(prefers-color-scheme: {media})", "scheme": scheme, "primary": "blue grey"}
        for media, scheme in (("light", "default"), ("dark", "slate"))
    ]
    return {
        "site_name": "opforge" if op_set.name == DEFAULT_SET else op_set.name,
        "nav": navigation,
        "not_in_nav": "*",
        "exclude_docs": "!/templates/",
        "theme": {
            "name": "material",
            "font": False,  # Web fonts would come from another host.
            "palette": palettes,
            "features": ["content.code.copy", "navigation.prune", "navigation.sections"],
        },
        "plugins": [{"search": {"separator": r"""[\s\-.,:;!=\[\]()"`/]+"""}}, "offline"],
        # The offline plugin fetches a polyfill of this name from a CDN, unless it is given one.
        "extra": {"generator": False, "polyfills": ["assets/iframe-worker.js"]},
        "extra_css": ["assets/reference.css"],
        "markdown_extensions": [
            {"opforge_codegen.site.extension:ReferenceExtension": {"attachments": attachments}},
            "sane_lists",
            "pymdownx.superfences",
            {"toc": {"permalink": True, "toc_depth": 3}},
        ],
        "validation": {"anchors": "warn", "links": {"not_found": "info"}},
    }


def _manual_navigation(files: dict[str, bytes]) -> Navigation:
    """The pages in the order in which the home page last links to them, as its contents do."""
    home = next((name for name in ("index.md", "README.md") if name in files), "index.md")
    text = files.get(home, b"")
    pages = [name for name in files if name.endswith(".md") and name != home]
    pages.sort(key=lambda name: text.rfind(f"]({name}".encode()) % (len(text) + 1))
    return [{"Home": home}, *[{"Manual": pages}] * bool(pages)]


def _read_folder(folder: Path) -> dict[str, bytes]:
    files = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names)):
            if not path.name.startswith(".") and path.name != "BUILD.bazel" and path.exists():
                files[os.fsencode(path.relative_to(folder)).decode()] = path.read_bytes()
    return files
