"""The `ph` values of the format, grouped by what we make of them."""

COMPLETE = ("X",)
BEGIN, END = ("B",), ("E",)
INSTANT = ("i", "I", "R")
# An object's lifetime, from N to D, is drawn like an async span.
ASYNC_BEGIN, ASYNC_END, ASYNC_INSTANT = ("b", "S", "N"), ("e", "F", "D"), ("n", "T", "p")
OBJECT = ("N", "O", "D")
SNAPSHOT = ("O",)
FLOW_START, FLOW_STEP, FLOW_END = ("s",), ("t",), ("f",)
COUNTER = ("C",)
METADATA = ("M",)

SPAN = COMPLETE + BEGIN
ASYNC = ASYNC_BEGIN + ASYNC_END + ASYNC_INSTANT + SNAPSHOT
FLOW = FLOW_START + FLOW_STEP + FLOW_END
DRAWN = SPAN + INSTANT + ASYNC_BEGIN + ASYNC_INSTANT
KNOWN = SPAN + END + INSTANT + ASYNC + FLOW + COUNTER + METADATA
