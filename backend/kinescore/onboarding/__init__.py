"""The first account, and the demo study."""
