"""Plumbing that every app shares. It knows nothing of studies or children."""
