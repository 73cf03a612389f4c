"""Turns a Whisper checkpoint, as OpenAI publishes it, into faster-whisper's 8-bit format.

CTranslate2's own converter needs PyTorch, which is several times the size of the model.
"""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec  # type: ignore[import-untyped]

from plait.embedded.gguf_conversion import Tensor, read_tensors

_COPIED = ("tokenizer.json", "preprocessor_config.json")
SOURCE_FILES = ("config.json", "generation_config.json", *_COPIED, "model.safetensors")


class _Weights:
    def __init__(self, path: Path) -> None:
        self.tensors = {name.removeprefix("model."): tensor for name, tensor in read_tensors(path)}

    def _bias(self, name: str) -> Tensor:
        """The projection of keys has none."""
        return self.tensors.get(f"{name}.bias", np.zeros(len(self.tensors[f"{name}.weight"]), np.float32))

    def linear(self, spec: Any, *names: str) -> None:
        """Projections of the same input are stored as one."""
        spec.bias = np.concatenate([self._bias(name) for name in names])
        spec.weight = np.concatenate([self.tensors.pop(f"{name}.weight") for name in names])

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def attention(self, spec: Any, name: str, *groups: str) -> None:
        for linear, group in zip(spec.linear, [*groups, "out"], strict=True):
            self.linear(linear, *(f"{name}.{each}_proj" for each in group.split()))
        self.norm(spec.layer_norm, f"{name}_layer_norm")

    def stack(self, spec: Any, name: str) -> None:
        spec.position_encodings.encodings = self.tensors[f"{name}.embed_positions.weight"]
        self.norm(spec.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(spec.layer):
            at = f"{name}.layers.{number}"
            self.attention(layer.self_attention, f"{at}.self_attn", "q k v")
            if name == "decoder":
                self.attention(layer.attention, f"{at}.encoder_attn", "q", "k v")
            self.norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            self.linear(layer.ffn.linear_0, f"{at}.fc1")
            self.linear(layer.ffn.linear_1, f"{at}.fc2")


def convert(files: Mapping[str, Path], folder: Path) -> None:
    """`files` gives the path of each of `SOURCE_FILES`. Raises `KeyError` or `ValueError` for another kind of model."""
    config, generation, tokenizer = (json.loads(files[name].read_bytes()) for name in SOURCE_FILES[:3])
    spec = WhisperSpec(
        *(
            config[f"{side}_{size}"]
            for side in ("encoder", "decoder")
            for size in ("layers", "attention_heads")
        )
    )
    weights = _Weights(files["model.safetensors"])
    weights.linear(spec.encoder.conv1, "encoder.conv1")
    weights.linear(spec.encoder.conv2, "encoder.conv2")
    weights.stack(spec.encoder, "encoder")
    weights.stack(spec.decoder, "decoder")
    # Quantising writes in place.
    embeddings = weights.tensors.pop("decoder.embed_tokens.weight").copy()
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings

    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.__getitem__)
    # Older tokenizers leave out the tokens for times, which come last and are 20 ms apart.
    tokens += [f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])

    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    for name in _COPIED:
        shutil.copyfile(files[name], folder / name)
