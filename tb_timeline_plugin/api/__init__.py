"""The Python interface, which the package exports."""
