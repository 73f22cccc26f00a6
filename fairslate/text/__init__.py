"""Words, sentences and their likeness, in any script and with no model."""
