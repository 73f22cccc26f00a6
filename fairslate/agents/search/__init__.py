"""What needs a whole pool, and not only the two queries: filling seats, and improving groups."""
