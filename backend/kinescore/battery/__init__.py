"""A session's tasks taken together, with its domain and total scores."""
