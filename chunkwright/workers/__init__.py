"""Isolated processes, their limits, and the one way to start a subprocess."""
