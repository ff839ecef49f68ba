"""Everything that is known of store formats 1 and 2, and of export format 1."""
