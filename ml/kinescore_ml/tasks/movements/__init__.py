"""What a body did, such as its steps, reaches and taps. Nothing here knows a task's rules."""
