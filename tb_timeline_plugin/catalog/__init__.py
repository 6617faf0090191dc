"""Finds the profiles under a logdir without parsing them."""
