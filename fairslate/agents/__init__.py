"""The Mesa agents, and the processes that a moderator runs."""
