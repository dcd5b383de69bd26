"""docs_site, which builds opforge's own manual and reference with `opforge docs`."""

def _docs_site_impl(ctx):
    site = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run(
        executable = ctx.executable._generator,
        arguments = ["docs", "-o", site.path],
        outputs = [site],
        mnemonic = "OpforgeDocs",
        progress_message = "Building the site %{label}",
    )
    return [DefaultInfo(files = depset([site]), runfiles = ctx.runfiles([site]))]

docs_site = rule(
    implementation = _docs_site_impl,
    attrs = {
        "_generator": attr.label(
            default = "//:opforge",
            executable = True,
            cfg = "target",  # So that the package is not compiled a second time.
        ),
    },
)
