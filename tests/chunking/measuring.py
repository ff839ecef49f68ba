from chunkwright.chunking import measured_trim


def embedded_text(chunk, **budget):
    """As it is measured for a chunk that an earlier release stored."""
    return measured_trim(chunk, **budget).applied(chunk.title, chunk.section, chunk.text)
