"""Files inside files: each kind of container lists them, and `unpacking` lays them out to be read."""
