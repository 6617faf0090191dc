"""Infs and NaNs in a debug dump."""
