"""The shapes, tables, charts and diagrams that slides and sheets draw in the same way."""
