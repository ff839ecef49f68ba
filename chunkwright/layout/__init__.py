"""Positioned text -> a document, by geometry alone.

`page.lay_out_page` lists the passes over one page, and `document.assemble` those over all of them.
"""
