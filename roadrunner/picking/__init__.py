"""Choosing fields by example."""
