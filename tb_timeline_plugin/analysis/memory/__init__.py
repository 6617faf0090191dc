"""Peaks, growth and what is live."""
