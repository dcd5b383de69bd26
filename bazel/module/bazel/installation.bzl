"""The repository that presents the package around this module to Bazel."""

load(":shell.bzl", "quoted")

_BUILD_FILE = """\
load("@rules_cc//cc:defs.bzl", "cc_library")

exports_files(["opforge"])

cc_library(
    name = "runtime",
    hdrs = glob(["include/**"]),
    includes = ["include"],
    linkopts = {linkopts},
    visibility = ["//visibility:public"],
)
"""

def _command(ctx, package):
    """The one that was installed with the package: in a prefix, or by `pip install --target`."""
    site = package.dirname
    prefix = site.dirname.dirname.dirname if len(str(site).split("/")) > 3 else site
    places = [prefix.get_child("bin", "opforge"), site.get_child("bin", "opforge"), ctx.which("opforge")]
    found = [ctx.getenv("OPFORGE_EXECUTABLE")] + [path for path in places if path and path.exists]
    if not any(found):
        fail("the opforge command was not found; pass --repo_env=OPFORGE_EXECUTABLE=PATH")
    return found[0] or found[1]

def _installation_impl(ctx):
    package = ctx.path(ctx.attr._sets).realpath.dirname.dirname.dirname
    lib = ctx.path("lib")

    # Copies, because Bazel's sandbox may hide where the package is installed.
    ctx.watch(package.get_child("lib", "libopforge.so"))
    result = ctx.execute(["cp", "-RL", "--no-preserve=mode", package.get_child("include"), package.get_child("lib"), "."])
    if result.return_code:
        fail(result.stderr)
    ctx.file("sets.bzl", ctx.read(ctx.attr._sets) + "LIB = {}\n".format(repr(str(lib))))

    # The version makes Bazel generate every set again after an upgrade.
    source = ctx.read(package.dirname.get_child("opforge_codegen", "__init__.py"))
    ctx.file("opforge", "#!/bin/sh\n# {}\nPYTHONPATH={} exec {} \"$@\"\n".format(
        source.splitlines()[-1],
        quoted(package.dirname),
        quoted(_command(ctx, package)),
    ))
    flags = ["-L{}", "-Wl,-rpath,{}", "{}/libopforge.so", "{}/dependencies.ld"]
    linkopts = [quoted(flag.format(lib)).replace("$", "$$") for flag in flags]
    ctx.file("BUILD.bazel", _BUILD_FILE.format(linkopts = repr(linkopts)))

installation = repository_rule(
    implementation = _installation_impl,
    attrs = {"_sets": attr.label(default = ":sets.bzl")},
)
