"""Text to token counts, vectors and relevance scores. Only `runtime` needs torch, and only on occasion."""
