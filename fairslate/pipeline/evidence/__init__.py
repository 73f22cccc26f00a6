"""The kinds of evidence that a slate is chosen from: votes, own words, and written statements."""
