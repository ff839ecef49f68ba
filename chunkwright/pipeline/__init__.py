"""Runs the stages over many files: finding them, reading them in workers, and syncing a store."""
