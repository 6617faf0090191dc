"""Questions about a trace. Nothing here knows a format."""
