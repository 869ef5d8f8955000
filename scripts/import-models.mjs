// Downloads the models of configs/models-small.json from Hugging Face (4.2 GB) and gives them to Ollama.
import { createWriteStream, existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { CHAT_ML, importModel } from "./ollama-import.mjs";

const COMMON = [
  "config.json",
  "model.safetensors",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
];
const CHAT = [...COMMON, "generation_config.json"];
const MODELS = {
  "all-minilm:l6-v2": {
    repository: "sentence-transformers/all-MiniLM-L6-v2",
    names: [...COMMON, "modules.json", "1_Pooling/config.json"],
  },
  "smollm2:360m-instruct-q8_0": {
    repository: "HuggingFaceTB/SmolLM2-360M-Instruct",
    names: CHAT,
    ...CHAT_ML,
    quantize: "q8_0",
  },
  "smollm2:1.7b-instruct-q4_K_M": {
    repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    names: CHAT,
    ...CHAT_ML,
    quantize: "q4_K_M",
  },
};

async function download(url, path) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave status ${response.status}`);
  mkdirSync(dirname(path), { recursive: true });
  await pipeline(response.body, createWriteStream(`${path}.part`));
  renameSync(`${path}.part`, path);
}

const wanted = process.argv.slice(2);
for (const [model, { repository, names, ...settings }] of Object.entries(MODELS)) {
  if (wanted.length > 0 && !wanted.includes(model)) continue;
  const folder = fileURLToPath(new URL(`../.cache/models/${repository}`, import.meta.url));
  for (const name of names.filter((each) => !existsSync(join(folder, each)))) {
    await download(`https://huggingface.co/${repository}/resolve/main/${name}`, join(folder, name));
  }
  await importModel(model, folder, names, settings);
}
