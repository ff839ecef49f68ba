"""The encoders that we can build: from the embeddings of one text's tokens to its vector or its logits."""

from abc import ABC, abstractmethod

import numpy as np

from chunkwright.embedding.graph.checkpoint import Checkpoint
from chunkwright.embedding.graph.writer import GraphWriter
from chunkwright.embedding.protocol import Unsupported


class Encoder(ABC):
    vocabulary: str  # the name of the tokens' embeddings, which are looked up outside the graph
    reach = 0  # how far to each side local attention sees
    typed = False  # whether it is told which text of a pair each token is in

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint, self.config = checkpoint, checkpoint.config
        self.width, self.heads = self.config["hidden_size"], self.config["num_attention_heads"]
        self.depth = self.config["num_hidden_layers"]

    def write(self, writer: GraphWriter) -> str:
        """Returns the name of the result."""
        self.writer, self.weights, self.node = writer, self.checkpoint.weights, writer.node
        state = self.embeddings(writer.input("words", np.float32, 1, "length", self.width))
        for index in range(self.depth):
            # Where only the first token is pooled, the last layer need not work out the others.
            state = self.layer(index, state, index == self.depth - 1 and self.checkpoint.pooling == "cls")
        pooled = self.node("ReduceMean", self.finish(state), axes=[1], keepdims=0)
        return self.classify(pooled) if self.checkpoint.kind == "reranker" else pooled

    @abstractmethod
    def embeddings(self, words: str) -> str: ...

    @abstractmethod
    def layer(self, index: int, state: str, first_only: bool) -> str: ...

    @abstractmethod
    def classify(self, pooled: str) -> str: ...

    def finish(self, state: str) -> str:
        return state

    def norm(self, name: str, state: str) -> str:
        epsilon = self.config.get("norm_eps") or self.config.get("layer_norm_eps", 1e-12)
        # ONNX Runtime's own LayerNormalization is not vectorised, and would take a fifth of all the time.
        centered = self.node("Sub", state, self.node("ReduceMean", state, axes=[-1]))
        squares = self.node("ReduceSum", self.node("Mul", centered, centered), [-1])
        deviation = self.node("Sqrt", self.node("Add", squares, epsilon * self.width))
        gain = self.weights[f"{name}.weight"] * self.width**0.5
        normed = self.node("Mul", self.node("Div", centered, deviation), gain)
        return self.writer.biased(normed, self.weights.bias(name))

    def activate(self, setting: str, state: str) -> str:
        match name := self.config.get(setting, "gelu"):
            case "gelu":
                return self.node("Gelu", state)
            case "silu":
                return self.node("QuickGelu", state, alpha=1.0)
        raise Unsupported(f"its activation is {name}")

    def first(self, state: str) -> str:
        return self.node("Gather", state, [0], axis=1)


class Bert(Encoder):
    vocabulary = "embeddings.word_embeddings.weight"

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        if self.config.get("position_embedding_type", "absolute") != "absolute" or self.config.get(
            "is_decoder"
        ):
            raise Unsupported("its attention is not BERT's usual one")
        self.typed = self.config.get("type_vocab_size", 2) > 1

    def embeddings(self, words: str) -> str:
        positions = self.weights["embeddings.position_embeddings.weight"][self.checkpoint.first_position :]
        types = self.weights["embeddings.token_type_embeddings.weight"]
        placed = self.node("Gather", positions, self.writer.input("positions", np.int64, "length"))
        typed = (
            self.node("Gather", types, self.writer.input("types", np.int64, "length"))
            if self.typed
            else types[0]
        )
        return self.norm("embeddings.LayerNorm", self.node("Add", self.node("Add", words, typed), placed))

    def layer(self, index: int, state: str, first_only: bool) -> str:
        name, project = f"encoder.layer.{index}", self.writer.project
        linears = [self.weights.linear(f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        query, key, value = project(state, *linears)
        if first_only:
            state, query = self.first(state), self.first(query)
        mixed = self.node("MultiHeadAttention", query, key, value, num_heads=self.heads)
        (attended,) = project(mixed, self.weights.linear(f"{name}.attention.output.dense"))
        state = self.norm(f"{name}.attention.output.LayerNorm", self.node("Add", state, attended))
        (wide,) = project(state, self.weights.linear(f"{name}.intermediate.dense"))
        activated = self.activate("hidden_act", wide)
        (fed,) = project(activated, self.weights.linear(f"{name}.output.dense"), spiky=True)
        return self.norm(f"{name}.output.LayerNorm", self.node("Add", state, fed))

    def classify(self, pooled: str) -> str:
        is_bert = self.checkpoint.family == "bert"
        dense, last = (
            ("pooler.dense", "classifier") if is_bert else ("classifier.dense", "classifier.out_proj")
        )
        hidden = self.node("Tanh", self.writer.exact(pooled, self.weights.linear(dense)))
        return self.writer.exact(hidden, self.weights.linear(last))


class ModernBert(Encoder):
    vocabulary = "embeddings.tok_embeddings.weight"

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        self.reach = self.config.get("local_attention", 128) // 2
        every = self.config.get("global_attn_every_n_layers", 3)
        usual = ["sliding_attention" if index % every else "full_attention" for index in range(self.depth)]
        self.layer_types = self.config.get("layer_types") or usual

    def embeddings(self, words: str) -> str:
        declare = self.writer.input
        positions = self.writer.cast(declare("positions", np.int64, "length"), "float32")
        self.turns = {kind: self._turns(kind, positions) for kind in dict.fromkeys(self.layer_types)}
        declare("block_queries", np.int64, "blocks", "queries")
        declare("block_keys", np.int64, "blocks", "keys")
        declare("block_mask", np.float32, "blocks", 1, "queries", "keys")
        return self.norm("embeddings.norm", words)

    def layer(self, index: int, state: str, first_only: bool) -> str:
        name, project, kind = f"layers.{index}", self.writer.project, self.layer_types[index]
        normed = self.norm(f"{name}.attn_norm", state) if index else state
        query, key, value = project(normed, *self.weights.linears(f"{name}.attn.Wqkv", 3))
        query, key = self._rotated(query, kind), self._rotated(key, kind)
        if first_only:
            state, query = self.first(state), self.first(query)
            if kind != "full_attention":
                key, value = (self.node("Slice", each, [0], [self.reach + 1], [1]) for each in (key, value))
        if first_only or kind == "full_attention":
            mixed = self.node("MultiHeadAttention", query, key, value, num_heads=self.heads)
        else:
            mixed = self._attend_locally(query, key, value)
        state = self.node("Add", state, *project(mixed, self.weights.linear(f"{name}.attn.Wo")))
        wide, gate = project(self.norm(f"{name}.mlp_norm", state), *self.weights.linears(f"{name}.mlp.Wi", 2))
        gated = self.node("Mul", self.activate("hidden_activation", wide), gate)
        return self.node("Add", state, *project(gated, self.weights.linear(f"{name}.mlp.Wo"), spiky=True))

    def finish(self, state: str) -> str:
        return self.norm("final_norm", state)

    def classify(self, pooled: str) -> str:
        hidden = self.activate(
            "classifier_activation", self.writer.exact(pooled, self.weights.linear("head.dense"))
        )
        return self.writer.exact(self.norm("head.norm", hidden), self.weights.linear("classifier"))

    def _turns(self, kind: str, positions: str) -> tuple[str, str]:
        """The cosines and sines by which each position rotates a head."""
        rope = (self.config.get("rope_parameters") or {}).get(kind, {})
        if rope.get("rope_type", "default") != "default" or self.config.get("rope_scaling"):
            raise Unsupported("it scales its positions")
        setting, usual = (
            ("global_rope_theta", 160_000) if kind == "full_attention" else ("local_rope_theta", 10_000)
        )
        theta, size = rope.get("rope_theta") or self.config.get(setting, usual), self.width // self.heads
        angles = self.node(
            "Mul", self.node("Unsqueeze", positions, [1]), theta ** -(np.arange(0, size, 2) / size)
        )
        return self.node("Cos", angles), self.node("Sin", angles)

    def _rotated(self, state: str, kind: str) -> str:
        return self.node("RotaryEmbedding", state, [0], *self.turns[kind])

    def _attend_locally(self, query: str, key: str, value: str) -> str:
        """Each block of queries meets only the keys near it, so the cost grows with the length alone."""
        blocks = [
            self.node("Gather", self.node("Squeeze", state, [0]), indices)
            for state, indices in ((query, "block_queries"), (key, "block_keys"), (value, "block_keys"))
        ]
        mixed = self.node("MultiHeadAttention", *blocks, "", "", "block_mask", num_heads=self.heads)
        return self.node("Gather", self.node("Reshape", mixed, [1, -1, self.width]), "positions", axis=1)


FAMILIES: dict[str, type[Encoder]] = {
    "bert": Bert,
    "roberta": Bert,
    "xlm-roberta": Bert,
    "modernbert": ModernBert,
}


def encoder_for(checkpoint: Checkpoint) -> Encoder:
    if checkpoint.family not in FAMILIES:
        raise Unsupported(f"its architecture is {checkpoint.family}")
    return FAMILIES[checkpoint.family](checkpoint)
