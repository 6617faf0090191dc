"""How a reader's draft, or several traces, become one trace."""
