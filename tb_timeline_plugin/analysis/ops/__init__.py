"""Tables of ops, and flame graphs."""
