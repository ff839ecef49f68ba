"""Where documents come from. Each source lists its items, and opens one."""
