"""The records, queries and axioms that everything else shares."""
