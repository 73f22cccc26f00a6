"""Polis exports: a folder or zip with ``comments.csv`` and the votes."""
