"""The organiser's pages. Each is behind the token."""
