"""The one columnar trace that every format becomes and every analysis reads."""
