"""Answers to the approval and generative queries."""
