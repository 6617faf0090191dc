"""Names in the order that people expect."""

import re


def natural_key(name: str) -> str:
    """Sorts GPU 2 before GPU 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
