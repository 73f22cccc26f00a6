"""Audits, estimates, figures, reports and experiments."""
