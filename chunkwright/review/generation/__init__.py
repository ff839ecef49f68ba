"""Questions that a chat model writes about a store's passages, for an evaluator who has none."""
