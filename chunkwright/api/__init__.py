"""The public functions and `Library`. They wire the other packages together."""
