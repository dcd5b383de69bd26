"""What a package made by `opforge build` calls to load its op set and fill its modules.

Classes and builders are made when they are first used, so importing a set costs the same whatever
its size.
"""

from __future__ import annotations

import os
import sys

from opforge import _help, _native
from opforge.errors import BadAttributeError, LoadError, WrongTypeError
from opforge_codegen import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # For each name in a module: how to make its value, and whether `dir` lists it.
    _Members = dict[str, tuple[Callable[[], object], bool]]

__all__ = ["attrs_module", "library_of", "load", "ops_module", "rewrites_module"]


# The library of each set that is loaded.
_libraries: dict[str, str] = {}


def load(library_path: str | os.PathLike[str], name: str, version: str) -> None:
    """Registers the op set `name` from a shared library that opforge `version` built.

    Raises LoadError, and registers nothing, if the versions differ or a name is taken.
    """
    if version != __version__:
        raise LoadError(
            f"op set '{name}' was built for opforge {version}, but this is opforge {__version__};"
            " build it again",
            name=name,
        )
    _native.load_op_set(os.fsencode(os.path.abspath(library_path)), name)
    _libraries.setdefault(name, os.path.abspath(library_path))


def library_of(package: object) -> str:
    """The path of the shared library of an op set's package."""
    name = getattr(package, "__name__", "").rpartition(".")[2]
    if name not in _libraries:
        raise WrongTypeError(f"expected the package of an op set, not {package!r}")
    return _libraries[name]


def attrs_module(module_name: str, set_name: str) -> None:
    """Gives a module the classes of a set's structs, under their former names too."""
    _help.ATTRS_MODULES.setdefault(set_name, module_name)

    def list_members() -> _Members:
        return {
            _help.python_name(name): (_bind(_native.get_attrs_type, key), key.endswith("." + name))
            for name, key in _native.struct_names(set_name).items()
        }

    _install(module_name, list_members)


def ops_module(module_name: str, set_name: str, prefix: str | tuple[str, ...]) -> None:
    """Gives a module the builders of the ops named `prefix` and one word, and its subpackages."""
    starts = (prefix,) if isinstance(prefix, str) else prefix

    def list_members() -> _Members:
        members: _Members = {}
        for name, current in _native.op_names(set_name).items():
            for start in starts:
                if not name.startswith(start):
                    continue
                word, dot, _ = name.removeprefix(start).partition(".")
                word = _help.python_name(word)
                if not dot:
                    members[word] = (_bind(_builder, current), name == current)
                elif word not in members and _has_subpackage(module_name, word):
                    members[word] = (_bind(_import, f"{module_name}.{word}"), True)
        return members

    def find_below(word: str) -> list[str]:
        return [
            name.removeprefix(start)
            for name in _native.op_names(set_name)
            for start in starts
            if name.startswith(start) and name.endswith("." + word)
        ]

    _install(module_name, list_members, find_below)


def rewrites_module(module_name: str, set_name: str) -> None:
    """Gives a module the rewrites of a set. Its `__all__` is in the order of the schema."""

    def list_members() -> _Members:
        names = _native.rewrite_names(set_name)
        return {
            _help.python_name(name.partition(".")[2]): (_bind(_native.Rewrite.get, name), True)
            for name in names
        }

    _install(module_name, list_members)


def _bind(function: Callable[[str], object], argument: str) -> Callable[[], object]:
    return lambda: function(argument)


def _builder(name: str) -> object:
    return _native.Op.get(name).builder


def _has_subpackage(module_name: str, name: str) -> bool:
    folders = getattr(sys.modules[module_name], "__path__", ())
    return any(os.path.isdir(os.path.join(folder, name)) for folder in folders)


def _import(module_name: str) -> object:
    __import__(module_name)
    return sys.modules[module_name]


def _install(
    module_name: str,
    list_members: Callable[[], _Members],
    find_below: Callable[[str], list[str]] = lambda _: [],
) -> None:
    namespace = vars(sys.modules[module_name])
    members: _Members = {}

    def public_names() -> list[str]:
        if not members:
            members.update(list_members())
        return [name for name, (_, listed) in members.items() if listed]

    def get(name: str) -> object:
        if name == "__all__":
            return public_names()
        if not members:
            members.update(list_members())
        if name not in members:
            # People often leave out the `nn.` of `ops.nn.relu`.
            below = min(find_below(name), key=len, default="")
            hint = f"; did you mean '{below}'?" if below else ""
            hint = hint or _native.did_you_mean(name, public_names())
            raise BadAttributeError(f"module '{module_name}' has no attribute '{name}'{hint}")
        value = namespace[name] = members[name][0]()
        return value

    namespace["__getattr__"] = get
    namespace["__dir__"] = public_names
