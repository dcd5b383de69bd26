"""The subcommands of `opforge`, one module each."""
