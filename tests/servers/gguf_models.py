"""Two small models, converted for llama.cpp, whose conda package has no converter."""

import json
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def write_chat_model(path):
    config, tokenizer = (_json(CHAT_MODEL, name) for name in ("config.json", "tokenizer.json"))
    writer = _writer(path, "llama", config)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_vocabulary(writer, tokenizer, "gpt2", "smollm", lambda token: token)
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(_json(CHAT_MODEL, "tokenizer_config.json")["chat_template"])
    weights = _weights(CHAT_MODEL)
    for name, weight in weights.items():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, and transformers halves
            weights[name] = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
    _finish(writer, gguf.MODEL_ARCH.LLAMA, config, weights)


def write_embedding_model(path):
    config, tokenizer = (_json(EMBEDDING_MODEL, name) for name in ("config.json", "tokenizer.json"))
    writer = _writer(path, "bert", config)
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    # llama.cpp marks the piece that begins a word, and WordPiece those that do not.
    _add_vocabulary(
        writer, tokenizer, "bert", "default", lambda token: token[2:] if token[:2] == "##" else f"▁{token}"
    )
    _finish(writer, gguf.MODEL_ARCH.BERT, config, _weights(EMBEDDING_MODEL))


def _json(model, name):
    return json.loads(Path(hf_hub_download(model, name)).read_bytes())


def _weights(model):
    from safetensors.torch import load_file  # NumPy has no bfloat16

    tensors = load_file(hf_hub_download(model, "model.safetensors"))
    return {name: tensor.float().numpy() for name, tensor in tensors.items()}


def _writer(path, architecture, config):
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    return writer


def _add_vocabulary(writer, tokenizer, kind, splitter, spelt):
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | special
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model(kind)
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list([token if token in special else spelt(token) for token in tokens])
    writer.add_token_types([gguf.TokenType["CONTROL" if each in special else "NORMAL"] for each in tokens])


def _finish(writer, architecture, config, weights):
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for name, weight in weights.items():
        if (known := names.get_name(name, try_suffixes=(".weight", ".bias"))) and "pooler" not in name:
            if weight.ndim == 2 and known.startswith(("blk", "token_embd")):
                writer.add_tensor(known, gguf.quantize(weight, eight_bits), raw_dtype=eight_bits)
            else:
                writer.add_tensor(known, np.ascontiguousarray(weight))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
