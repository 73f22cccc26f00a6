"""Scoring methods that predict people's answers."""
