// Gives Ollama "moonvale-tiny", a Llama with random weights. It talks nonsense, but over the real protocol and
// under the real schema grammar, so the live tests need no download.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CHAT_ML, importModel } from "./ollama-import.mjs";

const [WIDTH, INNER] = [64, 128];
const SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"];

// Byte-level tokenizers write each byte as a printable character: itself if it is one, or else the next from U+0100.
let substitute = 256;
const isPrintable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
const bytes = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isPrintable(byte) ? byte : substitute++));
const vocabulary = [...SPECIAL, ...bytes, "th"];

const SHAPES = {
  "model.embed_tokens": [vocabulary.length, WIDTH],
  "model.layers.0.input_layernorm": [WIDTH],
  "model.layers.0.post_attention_layernorm": [WIDTH],
  ...Object.fromEntries(["q", "k", "v", "o"].map((part) => [`model.layers.0.self_attn.${part}_proj`, [WIDTH, WIDTH]])),
  "model.layers.0.mlp.gate_proj": [INNER, WIDTH],
  "model.layers.0.mlp.up_proj": [INNER, WIDTH],
  "model.layers.0.mlp.down_proj": [WIDTH, INNER],
  "model.norm": [WIDTH],
  lm_head: [vocabulary.length, WIDTH],
};

function safetensors() {
  let [seed, offset] = [1, 0];
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  const [header, tensors] = [{}, []];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const values = Float32Array.from({ length: shape[0] * (shape[1] ?? 1) }, () =>
      shape.length === 1 ? 1 : random() / 5,
    );
    header[`${name}.weight`] = { dtype: "F32", shape, data_offsets: [offset, (offset += values.byteLength)] };
    tensors.push(Buffer.from(values.buffer));
  }
  const [text, length] = [Buffer.from(JSON.stringify(header)), Buffer.alloc(8)];
  length.writeBigUInt64LE(BigInt(text.length));
  return Buffer.concat([length, text, ...tensors]);
}

const files = {
  "model.safetensors": safetensors(),
  "config.json": JSON.stringify({
    architectures: ["LlamaForCausalLM"],
    vocab_size: vocabulary.length,
    hidden_size: WIDTH,
    intermediate_size: INNER,
    num_hidden_layers: 1,
    num_attention_heads: 2,
    num_key_value_heads: 2,
    max_position_embeddings: 8192,
    rms_norm_eps: 1e-5,
    rope_theta: 10000,
  }),
  "tokenizer.json": JSON.stringify({
    added_tokens: SPECIAL.map((content, id) => ({ id, content, special: true })),
    pre_tokenizer: { type: "ByteLevel" },
    model: { type: "BPE", vocab: Object.fromEntries(vocabulary.map((token, id) => [token, id])), merges: ["t h"] },
  }),
  "tokenizer_config.json": JSON.stringify({ bos_token: SPECIAL[1], eos_token: SPECIAL[2], add_bos_token: false }),
};

// On a busy machine, threads that wait for each other make so small a model a hundred times slower.
const parameters = { ...CHAT_ML.parameters, num_thread: 1 };
const folder = mkdtempSync(join(tmpdir(), "moonvale-tiny-"));
try {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  await importModel("moonvale-tiny", folder, Object.keys(files), { ...CHAT_ML, parameters });
} finally {
  rmSync(folder, { recursive: true });
}
