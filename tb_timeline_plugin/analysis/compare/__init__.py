"""Whether some steps take longer than others, and why."""
