"""A document's outline, as one decision over all of it. Readers of every format give the evidence."""

from chunkwright.outline.candidates import Candidate, Look
from chunkwright.outline.inference import infer_outline

__all__ = ["Candidate", "Look", "infer_outline"]
