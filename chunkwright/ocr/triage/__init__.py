"""Which pages need OCR. `decision.decide` lists the questions. Nothing here loads SciPy or an engine."""
