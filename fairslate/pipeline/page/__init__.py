"""The report of a run: what each section shows, and its words."""
