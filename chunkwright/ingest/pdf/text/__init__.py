"""From glyphs to words, whichever reader found them. `page_content` lists the passes."""
