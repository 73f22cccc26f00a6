"""Assess a chosen slate: its groups, and how far each claim about them can be trusted."""
