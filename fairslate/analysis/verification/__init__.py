"""Hold a slate against fresh, real votes."""
