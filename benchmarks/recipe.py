"""`recipe.py FOLDER MODEL TOKENS [vectors]` is the usual way to chunk PDFs. It prints what it made."""

import sys
from pathlib import Path

import pdfplumber
from langchain_text_splitters import RecursiveCharacterTextSplitter


def main(folder, model, tokens, vectors=None):
    """Its chunks are as long as ours by the same tokenizer, do not overlap, and are stored nowhere."""
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json", local_files_only=True))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    splitter = RecursiveCharacterTextSplitter(
        chunk_size=int(tokens),
        chunk_overlap=0,
        length_function=lambda text: len(tokenizer.encode(text, add_special_tokens=False)),
    )
    documents = [splitter.split_text(text_of(path)) for path in sorted(Path(folder).rglob("*.pdf"))]
    chunks = [chunk for document in documents for chunk in document]
    if vectors:
        from sentence_transformers import SentenceTransformer

        # Some models ask for bfloat16, which most CPUs only emulate.
        SentenceTransformer(model, device="cpu", model_kwargs={"dtype": "float32"}).encode(chunks)
    print(sum(map(bool, documents)), len(chunks))


def text_of(path):
    try:
        with pdfplumber.open(path) as pdf:
            return "\n\n".join(map(page_text, pdf.pages))
    except Exception as error:  # it shows in the count of documents with chunks
        print(f"{path}: {error}", file=sys.stderr)
        return ""


def page_text(page):
    text = page.extract_text()
    page.close()
    return text


if __name__ == "__main__":
    main(*sys.argv[1:])
