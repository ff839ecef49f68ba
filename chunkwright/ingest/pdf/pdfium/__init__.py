"""The first reader, and the only one that can draw a page."""
