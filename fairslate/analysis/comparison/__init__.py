"""Score comparison methods, and turn the preferences that people state into a group's ranking."""
