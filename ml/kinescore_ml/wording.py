"""How messages put things, so that every one of them does it alike."""


def clock(time_s: float) -> str:
    """A moment as a video player shows it: 0:12, or 1:02:03."""
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
