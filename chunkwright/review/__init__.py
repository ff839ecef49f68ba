"""Chunks for a person to check, and what that person says of them."""
