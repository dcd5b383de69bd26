"""What the rules share that lay out Python packages in a folder, as pip would install them."""

SITE_ATTRS = {
    "_copy_files": attr.label(default = "//bazel:copy_files", executable = True, cfg = "exec"),
}

# What an action needs that runs the opforge command.
COMMAND_REQUIREMENTS = {}

def make_site(ctx, layout, inputs, deps = []):
    """Makes the folder `<name>.site`, which goes on the path of Python targets that depend on it.

    Args:
      ctx: The context of a rule with SITE_ATTRS.
      layout: Path in the folder -> path of a file or folder among `inputs`. Later entries win.
      inputs: A list of Files.
      deps: The Python targets that the packages need.

    Returns:
      The rule's providers.
    """
    site = ctx.actions.declare_directory(ctx.label.name + ".site")
    manifest = ctx.actions.declare_file(ctx.label.name + ".site.json")
    ctx.actions.write(manifest, json.encode(layout))
    ctx.actions.run(
        executable = ctx.executable._copy_files,
        arguments = [manifest.path, site.path],
        inputs = inputs + [manifest],
        outputs = [site],
        # It reads only what the manifest names, and a sandbox for so many files is slow to set up.
        execution_requirements = {"no-sandbox": "1"},
        mnemonic = "OpforgeSite",
        progress_message = "Laying out the Python package of %{label}",
    )
    return [
        DefaultInfo(
            files = depset([site]),
            runfiles = ctx.runfiles([site]).merge_all([d[DefaultInfo].default_runfiles for d in deps]),
        ),
        PyInfo(
            transitive_sources = depset(),
            imports = depset(
                [ctx.workspace_name + "/" + site.short_path],
                transitive = [dep[PyInfo].imports for dep in deps],
            ),
        ),
    ]
