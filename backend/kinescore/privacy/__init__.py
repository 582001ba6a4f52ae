"""Removing data: its rows and its files, across all other apps."""
