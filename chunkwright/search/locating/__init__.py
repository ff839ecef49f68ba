"""Whether a quote is in the stored documents, and where."""

from chunkwright.search.locating.checking import check_quote, locate
from chunkwright.search.locating.place import Difference, Place, QuoteCheck

__all__ = ["Difference", "Place", "QuoteCheck", "check_quote", "locate"]
