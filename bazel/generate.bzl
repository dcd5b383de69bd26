"""The rules behind op_library."""

load("@opforge_sets//:sets.bzl", "FILE_OUTPUTS", "SET_OUTPUT")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":shell.bzl", "quoted")
load(":site.bzl", "COMMAND_REQUIREMENTS", "SITE_ATTRS", "make_site")

OpSetInfo = provider(
    doc = "An op set and what the generator made of it.",
    fields = {
        "generated": "A depset of (set name, Python folder) for it and its `deps`, in order of use.",
        "libraries": "The shared libraries that a program needs for this set's own code.",
        "name": "The set's name.",
        "packages": "A depset of (set name, Python folder, shared library) of it and its `deps`.",
        "python": "The folder that holds its generated Python package. None once installed.",
        "schemas": "Its schema files.",
    },
)

def _stems(files):
    """Each path below the deepest folder that holds them all, without its extension."""
    paths = [file.path.split("/") for file in files]
    depth = min([len(path) for path in paths]) - 1
    for i in reversed(range(depth)):
        if any([path[i] != paths[0][i] for path in paths]):
            depth = i
    return ["/".join(path[depth:]).rpartition(".")[0] for path in paths]

def _generate_impl(ctx):
    name = ctx.attr.set_name
    root = name + ".generated"
    sets = [dep for dep in ctx.attr.deps if OpSetInfo in dep]
    python = ctx.actions.declare_directory(root + "/python")
    reference = ctx.actions.declare_directory(root + "/markdown")
    cpp = [
        ctx.actions.declare_file("{}/cpp/{}/{}".format(root, name, path))
        for path in [stem + end for stem in _stems(ctx.files.schemas) for end in FILE_OUTPUTS] + [SET_OUTPUT]
    ]
    headers = [file for file in cpp if file.extension == "h"]

    deps = depset(transitive = [dep[OpSetInfo].generated for dep in sets], order = "postorder")
    offered = [dep[OpSetInfo].python for dep in ctx.attr.offered if dep[OpSetInfo].python]
    arguments = ["generate", "-o", python.dirname, "--name=" + name, "--package=" + ctx.attr.package]
    arguments += [file.path for file in ctx.files.schemas]
    arguments += ["--dep={}/{}".format(folder.path, dep) for dep, folder in deps.to_list()]
    arguments += ["--search=" + folder.path for folder in offered]
    info = OpSetInfo(
        generated = depset([(name, python)], transitive = [deps], order = "postorder"),
        libraries = [],
        name = name,
        packages = depset(transitive = [dep[OpSetInfo].packages for dep in sets]),
        python = python,
        schemas = ctx.files.schemas,
    )
    ctx.actions.run(
        executable = ctx.executable._generator,
        arguments = arguments,
        inputs = ctx.files.schemas + offered + [folder for _, folder in deps.to_list()],
        outputs = cpp + [python, reference],
        execution_requirements = COMMAND_REQUIREMENTS,
        mnemonic = "OpforgeGenerate",
        progress_message = "Generating the op set " + name,
    )
    own = CcInfo(compilation_context = cc_common.create_compilation_context(
        headers = depset(headers),
        includes = depset([python.dirname + "/cpp"]),
    ))
    seen = [ctx.attr._runtime] + sets + ctx.attr.offered
    return [
        DefaultInfo(files = depset(headers)),
        OutputGroupInfo(sources = [file for file in cpp if file not in headers], reference = [reference]),
        info,
        cc_common.merge_cc_infos(cc_infos = [own] + [dep[CcInfo] for dep in seen]),
    ]

generate = rule(
    doc = "Runs the generator once. To C++ targets, it is the library of the generated headers.",
    implementation = _generate_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "offered": attr.label_list(doc = "The sets that `uses` may name.", providers = [OpSetInfo]),
        "package": attr.string(doc = "The name by which Python imports it."),
        "schemas": attr.label_list(allow_files = [".yaml", ".yml"], allow_empty = False),
        "set_name": attr.string(),
        "_generator": attr.label(default = "//codegen:opforge", allow_files = True, executable = True, cfg = "exec"),
        "_runtime": attr.label(default = "//runtime"),
    },
)

def _op_set_impl(ctx):
    info = ctx.attr.headers[OpSetInfo]
    return [
        DefaultInfo(files = depset([ctx.file.library])),
        OpSetInfo(
            generated = info.generated,
            libraries = [ctx.file.library] + ctx.files.companions,
            name = info.name,
            packages = depset([(info.name, info.python, ctx.file.library)], transitive = [info.packages]),
            python = info.python,
            schemas = info.schemas,
        ),
        cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.exports + [ctx.attr.headers]]),
    ]

op_set = rule(
    doc = "Joins a set's headers and its shared library in one C++ library.",
    implementation = _op_set_impl,
    attrs = {
        "companions": attr.label_list(doc = "Shared libraries that `library` needs.", allow_files = True),
        "exports": attr.label_list(providers = [CcInfo], doc = "With the cc_import of `library`."),
        "headers": attr.label(providers = [OpSetInfo]),
        "library": attr.label(allow_single_file = True),
    },
)

def _python_package_impl(ctx):
    layout, inputs = {}, []
    for name, python, library in ctx.attr.op_set[OpSetInfo].packages.to_list():
        if name not in ctx.attr.builtin_sets:  # Those are part of `opforge`.
            layout[name] = python.path + "/" + name
            layout[name + "/" + library.basename] = library.path
            inputs += [python, library]
    return make_site(ctx, layout, inputs, deps = [ctx.attr._opforge])

python_package = rule(
    doc = "The Python packages of a set and of the sets that it sees.",
    implementation = _python_package_impl,
    attrs = SITE_ATTRS | {
        "builtin_sets": attr.string_list(),
        "op_set": attr.label(providers = [OpSetInfo]),
        "_opforge": attr.label(default = "//ops:opforge"),
    },
)

def _examples_test_impl(ctx):
    info = ctx.attr.op_set[OpSetInfo]
    words = [ctx.executable._opforge.short_path, "test", "--no-build", "--name=" + info.name]
    words += [file.short_path for file in info.schemas] + ["--search=" + ctx.file.site.short_path]
    words += ["--dep=" + name for name, _ in info.generated.to_list()[:-1]]
    script = ctx.actions.declare_file(ctx.label.name)
    command = " ".join([quoted(word) for word in words])
    ctx.actions.write(script, '#!/bin/sh\nexec ./{} "$@"\n'.format(command), is_executable = True)
    runfiles = ctx.runfiles(info.schemas + [ctx.file.site, ctx.executable._opforge])
    runfiles = runfiles.merge(ctx.attr._opforge[DefaultInfo].default_runfiles)
    return [DefaultInfo(executable = script, runfiles = runfiles), testing.ExecutionInfo(COMMAND_REQUIREMENTS)]

examples_test = rule(
    doc = "Runs `opforge test` on a set, whose Python package is in the folder `site`.",
    implementation = _examples_test_impl,
    attrs = {
        "op_set": attr.label(providers = [OpSetInfo]),
        "site": attr.label(allow_single_file = True),
        "_opforge": attr.label(default = "//:opforge", allow_files = True, executable = True, cfg = "target"),
    },
    test = True,
)
