"""Hold a slate against the axioms."""
