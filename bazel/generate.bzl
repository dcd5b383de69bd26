"""The rules behind op_library."""

load(":site.bzl", "SITE_ATTRS", "make_site")

BUILTIN_SET = "relay"

OpSetInfo = provider(
    doc = "An op set and what the generator made of it.",
    fields = {
        "name": "The set's name.",
        "packages": "A depset of (set name, generated Python, shared library) of the linked sets.",
        "python": "The folder that holds its generated Python package.",
        "schemas": "A depset of (set name, File): its schemas, after those of the sets it sees.",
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

def _schema_arguments(name, schemas, path_of):
    """The command-line arguments that describe the set `name`."""
    arguments = ["--name=" + name]
    for owner, file in schemas:
        if owner == name:
            arguments.append(path_of(file))
        elif owner != BUILTIN_SET:  # The generator carries the built-in schemas.
            arguments.append("--dep={}={}".format(owner, path_of(file)))
    return sorted(arguments, key = lambda argument: argument.startswith("--"))

def _generate_impl(ctx):
    name = ctx.attr.set_name
    root = name + ".generated"
    stems = _stems(ctx.files.schemas)
    sets = [dep for dep in ctx.attr.deps if OpSetInfo in dep]

    def declare(suffix, stems):
        return [ctx.actions.declare_file("{}/cpp/{}/{}{}".format(root, name, s, suffix)) for s in stems]

    headers = declare(".decl.h", stems) + declare(".h", stems)
    sources = declare(".cc", stems + ["op_set"])
    python = ctx.actions.declare_directory(root + "/python")
    reference = ctx.actions.declare_directory(root + "/markdown")
    schemas = depset(
        [(name, file) for file in ctx.files.schemas],
        transitive = [dep[OpSetInfo].schemas for dep in sets],
        order = "postorder",
    )
    ctx.actions.run(
        executable = ctx.executable._generator,
        arguments = ["generate", "-o", python.dirname] +
                    _schema_arguments(name, schemas.to_list(), lambda file: file.path),
        inputs = [file for _, file in schemas.to_list()],
        outputs = headers + sources + [python, reference],
        mnemonic = "OpforgeGenerate",
        progress_message = "Generating the op set " + name,
    )
    own = CcInfo(compilation_context = cc_common.create_compilation_context(
        headers = depset(headers),
        includes = depset([python.dirname + "/cpp"]),
    ))
    packages = depset(transitive = [dep[OpSetInfo].packages for dep in sets])
    return [
        DefaultInfo(files = depset(headers)),
        OutputGroupInfo(sources = sources, reference = [reference]),
        OpSetInfo(name = name, packages = packages, python = python, schemas = schemas),
        cc_common.merge_cc_infos(cc_infos = [own] + [dep[CcInfo] for dep in [ctx.attr._runtime] + sets]),
    ]

generate = rule(
    doc = "Runs the generator once. To C++ targets, it is the library of the generated headers.",
    implementation = _generate_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "schemas": attr.label_list(allow_files = [".yaml", ".yml"], allow_empty = False),
        "set_name": attr.string(),
        "_generator": attr.label(default = "//codegen:opforge", executable = True, cfg = "exec"),
        "_runtime": attr.label(default = "//runtime"),
    },
)

def _op_set_impl(ctx):
    info = ctx.attr.headers[OpSetInfo]
    packages = depset([(info.name, info.python, ctx.file.library)], transitive = [info.packages])
    return [
        DefaultInfo(files = depset([ctx.file.library])),
        OpSetInfo(name = info.name, packages = packages, python = info.python, schemas = info.schemas),
        cc_common.merge_cc_infos(cc_infos = [ctx.attr.imported[CcInfo], ctx.attr.headers[CcInfo]]),
    ]

op_set = rule(
    doc = "Joins a set's headers and its shared library in one C++ library.",
    implementation = _op_set_impl,
    attrs = {
        "headers": attr.label(providers = [OpSetInfo]),
        "imported": attr.label(providers = [CcInfo], doc = "The cc_import of `library`."),
        "library": attr.label(allow_single_file = True),
    },
)

def _python_package_impl(ctx):
    layout, inputs = {}, []
    for name, python, library in ctx.attr.op_set[OpSetInfo].packages.to_list():
        if name != BUILTIN_SET:  # It is part of `opforge`.
            layout[name] = python.path + "/" + name
            layout[name + "/" + library.basename] = library.path
            inputs += [python, library]
    return make_site(ctx, layout, inputs, deps = [ctx.attr._opforge])

python_package = rule(
    doc = "The Python packages of a set and of the sets that it sees.",
    implementation = _python_package_impl,
    attrs = SITE_ATTRS | {
        "op_set": attr.label(providers = [OpSetInfo]),
        "_opforge": attr.label(default = "//ops:opforge"),
    },
)

def _example_arguments_impl(ctx):
    info = ctx.attr.op_set[OpSetInfo]
    schemas = info.schemas.to_list()
    file = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(file, json.encode(_schema_arguments(info.name, schemas, lambda f: f.short_path)))
    return DefaultInfo(files = depset([file]), runfiles = ctx.runfiles([file] + [f for _, f in schemas]))

example_arguments = rule(
    doc = "A JSON file of the arguments with which `opforge test` finds a set in the runfiles.",
    implementation = _example_arguments_impl,
    attrs = {"op_set": attr.label(providers = [OpSetInfo])},
)
