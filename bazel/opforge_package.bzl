"""The installed form of opforge, which Python targets depend on and the wheel holds."""

load(":generate.bzl", "OpSetInfo")
load(":site.bzl", "SITE_ATTRS", "make_site")

def _in_package(file):
    """A file's path below its Bazel package."""
    path = file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path
    return path.removeprefix(file.owner.package + "/")

def _included_as(context):
    """Each header by the path with which it is included."""
    folders = context.includes.to_list() + context.system_includes.to_list()
    return {
        header.path.removeprefix(folder + "/"): header
        for header in context.headers.to_list()
        for folder in folders
        if header.path.startswith(folder + "/")
    }

_SETS_MODULE = """\
\"\"\"The built-in op sets.\"\"\"

NAMES = {names}
DEFAULT = "{default}"

TYPE_CHECKING = False
if TYPE_CHECKING:
{imports}
"""

def _write(ctx, name, text):
    file = ctx.actions.declare_file(ctx.label.name + "." + name)
    ctx.actions.write(file, text)
    return file

def _join(ctx, first, second):
    file = ctx.actions.declare_file(ctx.label.name + "." + first.basename)
    ctx.actions.run_shell(
        command = 'cat "$1" "$2" >"$3"',
        arguments = [first.path, second.path, file.path],
        inputs = [first, second],
        outputs = [file],
    )
    return file

def _opforge_package_impl(ctx):
    sets = {dep[OpSetInfo].name: dep[OpSetInfo] for dep in ctx.attr.builtin_sets}
    default = ctx.attr.default_set
    files = {_in_package(file): file for file in ctx.files.packages}
    files["opforge/" + ctx.file.module.basename] = ctx.file.module
    files |= {"opforge_codegen/manual/" + _in_package(file): file for file in ctx.files.manual}
    files |= {"opforge/cmake/" + file.basename: file for file in ctx.files.cmake}
    for library in ctx.files.libraries + [file for info in sets.values() for file in info.libraries]:
        files["opforge/lib/" + library.basename] = library
    for dep in ctx.attr.builtin_sets:
        headers = _included_as(dep[CcInfo].compilation_context)
        files |= {"opforge/include/" + path: file for path, file in headers.items()}
    for file in ctx.files.header_endings:
        path = "opforge/include/" + _in_package(file).partition("/")[2].removesuffix(".in")
        files[path] = _join(ctx, files[path], file) if path in files else file
    for file in ctx.files.bazel_module:
        folder, _, path = _in_package(file).partition("/")
        files["opforge/bazel/" + (path.removesuffix(".in") or "bazel/" + folder)] = file
    files["opforge/attrs.pyi"] = _write(ctx, "attrs.pyi", "from opforge.{}.attrs import *\n".format(default))
    files["opforge/_sets.py"] = _write(ctx, "sets.py", _SETS_MODULE.format(
        names = json.encode(sets.keys()),
        default = default,
        imports = "\n".join(["    from opforge import {0} as {0}".format(name) for name in sets]),
    ))

    # Later entries win. `opforge.ops` keeps the default set's stubs, and gets an __init__.py of its own.
    layout = {"opforge/" + name: info.python.path + "/" + name for name, info in sets.items()}
    layout["opforge/ops"] = layout["opforge/" + default] + "/ops"
    for file in ctx.files.set_sources:
        package = "opforge/" + file.owner.package.rpartition("/")[2]
        path = _in_package(file).removeprefix("python/")
        files[package + "/" + path] = file
        if path == "__init__.py":
            layout[package + "/_set.py"] = layout[package] + "/__init__.py"
    layout |= {path: file.path for path, file in files.items()}
    return make_site(ctx, layout, files.values() + [info.python for info in sets.values()])

opforge_package = rule(
    implementation = _opforge_package_impl,
    attrs = SITE_ATTRS | {
        "bazel_module": attr.label(doc = "Files for opforge/bazel/, less any suffix .in."),
        "builtin_sets": attr.label_list(
            doc = "Each goes to opforge/NAME/, and all headers that it sees to opforge/include/.",
            providers = [OpSetInfo],
        ),
        "cmake": attr.label(doc = "Files for opforge/cmake/."),
        "default_set": attr.string(doc = "The set that opforge.ops and opforge.attrs stand for."),
        "header_endings": attr.label(doc = "Text to append to the installed header of each name."),
        "libraries": attr.label_list(doc = "More files for opforge/lib/.", allow_files = True),
        "manual": attr.label(doc = "The pages that `opforge docs` publishes."),
        "module": attr.label(doc = "The extension module.", allow_single_file = True),
        "packages": attr.label_list(doc = "Files for the top of the folder.", allow_files = True),
        "set_sources": attr.label_list(
            doc = """Files of ops/NAME/python/, for opforge/NAME/.

            Beside an __init__.py among them, the generated one is named _set.py.""",
        ),
    },
)
