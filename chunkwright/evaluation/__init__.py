"""Labelled questions in; how well search finds their evidence out."""
