"""Text to token counts and vectors. Only `embedder` needs torch, and only once a model is loaded."""
