"""From video to pose to scores, as a library: no database and no Django."""
