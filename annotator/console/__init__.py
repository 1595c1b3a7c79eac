"""The subcommands of `paperlight`, and the processes that `serve` runs."""
