"""The tensors of a debug dump, and which were computed from which."""
