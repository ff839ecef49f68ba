"""Sites as a source. `crawler` runs in a process of its own, and `source` lists what it finds."""
