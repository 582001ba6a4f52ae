"""Ratings by people, and the current scores that follow from them."""
