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

def _opforge_package_impl(ctx):
    builtin = ctx.attr.builtin_set[OpSetInfo]
    headers = _included_as(ctx.attr.builtin_set[CcInfo].compilation_context)
    files = {_in_package(file): file for file in ctx.files.packages}
    files["opforge/" + ctx.file.module.basename] = ctx.file.module
    files |= {"opforge/cmake/" + file.basename: file for file in ctx.files.cmake}
    files |= {"opforge/lib/" + file.basename: file for file in ctx.files.libraries}
    files |= {"opforge/include/" + path: file for path, file in headers.items()}

    # The package's own __init__.py comes later, and replaces the generated one.
    layout = {"opforge": builtin.python.path + "/" + builtin.name}
    layout |= {path: file.path for path, file in files.items()}
    return make_site(ctx, layout, files.values() + [builtin.python])

opforge_package = rule(
    implementation = _opforge_package_impl,
    attrs = SITE_ATTRS | {
        "builtin_set": attr.label(
            doc = "Its Python goes to opforge/, and all headers that it sees to opforge/include/.",
            providers = [OpSetInfo],
        ),
        "cmake": attr.label(doc = "Files for opforge/cmake/."),
        "module": attr.label(doc = "The extension module.", allow_single_file = True),
        "libraries": attr.label_list(doc = "Files for opforge/lib/.", allow_files = True),
        "packages": attr.label_list(doc = "Files for the top of the folder.", allow_files = True),
    },
)
