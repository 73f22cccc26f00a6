"""The functions behind the commands, a module each."""
