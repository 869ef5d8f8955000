"""Writes SmolLM3's checkpoint as a 4-bit GGUF file, since Ollama cannot convert it: smollm3-to-gguf.py FOLDER FILE

It stands on `gguf`, llama.cpp's own library. That project's whole converter is in no package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Precision
from gguf.utility import SafetensorsLocal


def describe_network(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    learnt = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    added = sorted(tokenizer["added_tokens"], key=lambda token: token["id"])
    # A control token is left out of the text, and Ollama must see <think> there.
    added_types = [gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED for token in added]
    writer.add_tokenizer_model("gpt2")
    # llama.cpp's name for Llama 3's way of splitting words, with no token put before the text.
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list(learnt + [token["content"] for token in added])
    writer.add_token_types([gguf.TokenType.NORMAL] * len(learnt) + added_types)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def with_pairs_adjacent(rows: np.ndarray, head_size: int) -> np.ndarray:
    """The checkpoint rotates each row of a head with the one half a head on, and llama.cpp with the next one."""
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    return rows.reshape(-1, head_size, rows.shape[1])[:, within_head].reshape(rows.shape)


def precision_of(name: str, values: np.ndarray) -> Precision:
    if values.ndim == 1:
        return Precision.F32
    # The embeddings also score the next token, where rounding does most harm.
    return Precision.Q8_0 if name == "token_embd.weight" else Precision.Q4_0


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for shard in sorted(folder.glob("*.safetensors")):
        for key, tensor in SafetensorsLocal(shard).tensors.items():
            name = names.get_name(key, try_suffixes=[".weight"])
            values = gguf.dequantize(tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1), Precision[tensor.dtype])
            if name.endswith(("attn_q.weight", "attn_k.weight")):
                values = with_pairs_adjacent(values, config["hidden_size"] // config["num_attention_heads"])
            precision = precision_of(name, values)
            writer.add_tensor(name, gguf.quantize(values, precision), raw_dtype=precision)


def convert(folder: Path, file: Path) -> None:
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(file, "smollm3")
    describe_network(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


convert(Path(sys.argv[1]), Path(sys.argv[2]))
