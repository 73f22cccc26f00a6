"""The steps of a run: gather the evidence, choose a slate, assess it, and write the report."""
