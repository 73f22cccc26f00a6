"""Tables of opinions: votes or ratings, long or wide, and free text."""
