class BadInputError(ValueError):
    """Input that can't be used. The message names the cause, and is fit to show to the person who gave it."""
