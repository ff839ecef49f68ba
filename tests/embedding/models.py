"""Tiny models of each family, with seeded random weights, saved as the libraries save them."""

from tests.files import SMALL_MODEL

SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 3}


def save_model(folder, family="bert", *, labels=None, pooling="mean", prompts=None, **settings):
    """A reranker if it has `labels`, else an embedder. Returns it as sentence-transformers runs it."""
    import torch
    from sentence_transformers import CrossEncoder, SentenceTransformer
    from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL, model_max_length=300)
    marks = {f"{mark}_token_id": 0 for mark in ("pad", "bos", "eos", "cls", "sep")}
    config = AutoConfig.for_model(
        family, vocab_size=len(tokenizer), num_labels=labels or 1, **SIZES | marks | settings
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = (AutoModelForSequenceClassification if labels else AutoModel).from_config(config)
        for weights in model.parameters():  # as they begin, biases are zero and attention is even
            weights.data += 0.2 * torch.randn_like(weights)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if labels:
        return CrossEncoder(str(folder), device="cpu", activation_fn=torch.nn.Identity())
    embedder = SentenceTransformer(str(folder), device="cpu", prompts=prompts)
    embedder[1].pooling_mode = pooling
    embedder.save(str(folder), create_model_card=False)
    return embedder
