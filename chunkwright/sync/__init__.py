"""Brings a store into line with any source: `planning` decides, and `applying` carries that out."""
