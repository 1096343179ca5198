"""The subcommands of `mobots`. Each imports what it needs only when it runs."""
