"""What the viewer asks: windows, single slices and search."""
