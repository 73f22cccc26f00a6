"""Answers from real votes, with a model of the votes that were not cast."""
