"""Assessment sessions, and the recordings made in them."""
