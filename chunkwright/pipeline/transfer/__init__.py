"""Whole stores on the move: to a file, from a file, and to another model or analyzer."""
