"""The `fairslate` command."""

from fairslate.cli.app import main

__all__ = ["main"]
