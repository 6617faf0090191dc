"""Converts a profile once, in a worker process, and keeps the result in a disposable cache."""
