"""Files and folders as a source."""
