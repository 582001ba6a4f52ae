"""Jobs, their live progress, and what the machine made of each recording."""
