"""Long takes: a whole sitting in one video, whose parts a person trims and confirms."""
