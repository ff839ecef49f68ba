"""Pixels -> the same positioned text that the PDF reader yields. `page.recognise` lists the passes.

We find the lines, rules and pictures ourselves, and an engine only reads one line at a time. So table
cells are never skipped, and every engine gets the same layout.
"""
