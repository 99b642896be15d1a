"""The subcommands: one module for all workflows, and one for each of the others."""
