"""Which text a person cannot see, or sees only as a watermark."""
