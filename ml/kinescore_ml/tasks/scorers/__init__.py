"""One module for each kind of task, and what kindred ones share: from movements to segments and scores."""
