"""Repository rules that present the active conda environment to Bazel."""

def _prefix(ctx):
    prefix = ctx.getenv("CONDA_PREFIX")
    if not prefix or not ctx.path(prefix + "/include/absl").exists:
        fail("opforge's build environment is not active: run Bazel through opforge's `bazelw`")
    return prefix

def _write_build_file(ctx, prefix):
    ctx.template("BUILD.bazel", ctx.attr.build_file, {
        "%{link}": "-L{0}/lib -Wl,-rpath,{0}/lib".format(prefix),
        "%{prefix}": prefix,
    })

def _conda_repository_impl(ctx):
    prefix = _prefix(ctx)
    for link, target in ctx.attr.links.items():
        ctx.symlink(prefix + "/" + target, link)
    _write_build_file(ctx, prefix)

conda_repository = repository_rule(
    doc = "A library of the environment.",
    implementation = _conda_repository_impl,
    attrs = {
        "build_file": attr.label(doc = "In it, `%{link}` is the flags that find the libraries."),
        "links": attr.string_dict(doc = "Path in the repository -> path in the environment."),
    },
)

# Abseil's public targets are named after their headers, except for these.
_OTHER_ABSEIL_TARGETS = {"base": ["core_headers"], "container": ["btree"]}

def _abseil_repository_impl(ctx):
    prefix = _prefix(ctx)
    ctx.symlink(prefix + "/include/absl", "include/absl")
    for path in ctx.path(prefix + "/lib").readdir():
        if path.basename.startswith("libabsl_"):
            ctx.symlink(path, "lib/" + path.basename)
    _write_build_file(ctx, prefix)

    for folder in ctx.path(prefix + "/include/absl").readdir():
        names = [path.basename[:-2] for path in folder.readdir() if path.basename.endswith(".h")]
        names += [folder.basename] + _OTHER_ABSEIL_TARGETS.get(folder.basename, [])
        ctx.file("absl/{}/BUILD.bazel".format(folder.basename), "".join([
            'alias(name = "{}", actual = "//:abseil", visibility = ["//visibility:public"])\n'.format(name)
            for name in sorted({name: None for name in names})
        ]))

abseil_repository = repository_rule(
    doc = "The environment's Abseil, with the target names of Abseil's own BUILD files.",
    implementation = _abseil_repository_impl,
    attrs = {"build_file": attr.label()},
)

def _python_headers_repository_impl(ctx):
    prefix = _prefix(ctx)
    python = ctx.getenv("OPFORGE_PYTHON", prefix + "/bin/python")
    result = ctx.execute([python, "-c", "import sysconfig; print(sysconfig.get_path('include'))"])
    include = result.stdout.strip()
    if result.return_code or not ctx.path(include + "/Python.h").exists:
        fail("{} has no Python.h: install its development files\n{}".format(python, result.stderr))
    ctx.symlink(include, "include")
    _write_build_file(ctx, prefix)

python_headers_repository = repository_rule(
    doc = "The headers of the interpreter $OPFORGE_PYTHON, by default the environment's.",
    implementation = _python_headers_repository_impl,
    attrs = {"build_file": attr.label()},
)

def _sets_repository_impl(ctx):
    script = ctx.path(ctx.attr._script)
    root = script.dirname.dirname
    ctx.watch(script)
    ctx.watch(root.get_child("codegen", "opforge_codegen", "conventions.py"))
    ctx.watch_tree(root.get_child("schema"))
    result = ctx.execute(
        [_prefix(ctx) + "/bin/python", "-B", script, root.get_child("schema")],
        environment = {"PYTHONPATH": str(root.get_child("codegen"))},
    )
    if result.return_code:
        fail(result.stderr)
    ctx.file("sets.bzl", result.stdout)
    ctx.file("BUILD.bazel", 'exports_files(["sets.bzl"])\n')

sets_repository = repository_rule(
    doc = "sets.bzl, with the generator's conventions and the built-in sets that each one uses.",
    implementation = _sets_repository_impl,
    attrs = {"_script": attr.label(default = ":find_sets.py")},
)

def _stand_in_repository_impl(ctx):
    for path in ctx.path(ctx.attr._anchor).dirname.get_child("stand_ins", ctx.name).readdir():
        ctx.symlink(path, path.basename)

stand_in_repository = repository_rule(
    doc = "The folder of stand_ins/ with this name, in place of rules that Bazel would download.",
    implementation = _stand_in_repository_impl,
    attrs = {"_anchor": attr.label(default = ":BUILD.bazel")},
    local = True,
)
