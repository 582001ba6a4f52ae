"""Scores as files for analysis."""
