"""Readers that turn the files people bring into scenarios."""
