"""The processes. Each is a generator function that yields a `Round` at a time, with its `Rule`."""
