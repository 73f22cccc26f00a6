"""Both queries for statements that nobody has voted on: a writer proposes, and proxies approve."""
