# One image for the worker and every other command. Build it from the repository's root.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        tesseract-ocr tesseract-ocr-eng tesseract-ocr-chi-sim tesseract-ocr-chi-tra \
        libreoffice-writer libreoffice-calc libreoffice-impress fonts-wqy-zenhei \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY chunkwright chunkwright
RUN pip install --no-cache-dir '.[celery,opensearch]' \
    && useradd --create-home --uid 1000 chunkwright \
    && install --directory --owner chunkwright /home/chunkwright/.cache

USER chunkwright
WORKDIR /home/chunkwright
ENTRYPOINT ["chunkwright"]
