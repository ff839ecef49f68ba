"""Sites as a source. `fetching` runs in a process of its own, and `source` lists what it sends."""
