"""Turns a SmolLM2 checkpoint (Llama layout, bfloat16 safetensors) into an 8-bit GGUF file."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

Tensor = NDArray[np.float32]
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


def convert(files: Mapping[str, Path], name: str, target: Path) -> None:
    """`files` gives the path of each of `SOURCE_FILES`."""
    config, tokenizer, tokenizer_config = (json.loads(files[each].read_bytes()) for each in SOURCE_FILES[:3])
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(name)
    _add_shape(writer, config)
    _add_vocabulary(writer, config, tokenizer)
    writer.add_chat_template(tokenizer_config["chat_template"])
    _add_tensors(writer, config, files["model.safetensors"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_vocabulary(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_tensors(writer: gguf.GGUFWriter, config: dict[str, Any], checkpoint: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source_name, tensor in read_tensors(checkpoint):
        name = names.get_name(source_name, try_suffixes=[".weight"])
        if name is None:
            raise ValueError(f"{source_name} is not a tensor of a Llama model")
        if name.endswith("attn_q.weight"):
            tensor = _pair_rotary_rows(tensor, config["num_attention_heads"])
        elif name.endswith("attn_k.weight"):
            tensor = _pair_rotary_rows(tensor, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)


def _pair_rotary_rows(tensor: Tensor, heads: int) -> Tensor:
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    halves = tensor.reshape(heads, 2, -1, tensor.shape[1])
    return halves.transpose(0, 2, 1, 3).reshape(tensor.shape)


def read_tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    # The safetensors package cannot hand bfloat16 to NumPy, which has no such type.
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        data_start = file.tell()
        for name, entry in header.items():
            if entry["dtype"] not in _STORED_AS:
                raise ValueError(f"{name} is {entry['dtype']}, which is not supported")
            start, end = entry["data_offsets"]
            file.seek(data_start + start)
            values = np.frombuffer(file.read(end - start), _STORED_AS[entry["dtype"]])
            if entry["dtype"] == "BF16":
                # A bfloat16 is the upper half of a float32.
                values = (values.astype(np.uint32) << 16).view(np.float32)
            yield name, values.astype(np.float32, copy=False).reshape(entry["shape"])
