"""The kit that every page is made from: templates, the look of figures, and the Word copy."""
