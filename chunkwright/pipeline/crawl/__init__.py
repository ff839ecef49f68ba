"""Sites as a source. `fetching` runs in a process of its own, and `sync` stores what it sends."""
