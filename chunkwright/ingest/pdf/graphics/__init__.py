"""What a page paints besides text, whichever reader found it."""
