"""One module for each subcommand of `kinescore`."""
