"""Text to token counts, vectors and relevance scores. Only `reference` needs torch, which is an extra."""
