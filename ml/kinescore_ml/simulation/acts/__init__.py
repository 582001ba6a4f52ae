"""One module for each scorer, named after it, with `perform(task, child, rng) -> Act`."""
