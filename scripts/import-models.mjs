// Downloads small models from Hugging Face and gives them to Ollama: those named, or with no name, the three of
// configs/models-small.json (4.2 GB). smollm3:3b-q4_0 (6.2 GB) can think, and needs Python 3 to convert it.
import { execFileSync } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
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

// The layout that SmolLM3 was trained on, which leaves the system message open. Ollama learns the tags of thinking
// from the text around .Thinking. To hold an answer to a schema, it sends the thinking back as a last, open message.
const SMOLLM3_TEMPLATE = `<|im_start|>system
## Metadata

Reasoning Mode: {{ if .Think }}/think{{ else }}/no_think{{ end }}

## Custom Instructions

{{ .System }}

{{ range $index, $_ := .Messages }}
{{- $last := eq (len (slice $.Messages $index)) 1 }}
{{- if eq .Role "assistant" }}<|im_start|>assistant
{{ if or $last (not $.Think) }}<think>
{{ .Thinking }}
</think>
{{ end }}{{ .Content }}{{ if not $last }}<|im_end|>
{{ end }}
{{- else }}
{{- if ne .Role "system" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ end }}
{{- if $last }}<|im_start|>assistant
<think>
{{ if not $.Think }}
</think>
{{ end }}{{ end }}{{ end }}{{ end }}`;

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
  "smollm3:3b-q4_0": {
    repository: "HuggingFaceTB/SmolLM3-3B",
    names: [
      ...CHAT.filter((name) => name !== "model.safetensors"),
      "chat_template.jinja",
      "model-00001-of-00002.safetensors",
      "model-00002-of-00002.safetensors",
    ],
    converter: "smollm3-to-gguf.py",
    ...CHAT_ML,
    template: SMOLLM3_TEMPLATE,
  },
};

const pathTo = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });

async function download(url, path) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave status ${response.status}`);
  mkdirSync(dirname(path), { recursive: true });
  await pipeline(response.body, createWriteStream(`${path}.part`));
  renameSync(`${path}.part`, path);
}

/** Makes a GGUF file in `folder`, and gives its name. */
function converted(converter, folder) {
  const file = join(folder, "model.gguf");
  if (!existsSync(file)) {
    const isWindows = process.platform === "win32";
    const environment = pathTo("../.cache/gguf");
    const python = join(environment, isWindows ? "Scripts" : "bin", "python");
    run(isWindows ? "python" : "python3", "-m", "venv", environment);
    run(python, "-m", "pip", "install", "--quiet", "gguf==0.19.0");
    run(python, pathTo(converter), folder, `${file}.part`);
    renameSync(`${file}.part`, file);
  }
  return basename(file);
}

const small = Object.values(JSON.parse(readFileSync(pathTo("../configs/models-small.json"), "utf8")));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : small.map(({ name }) => name);
const unknown = wanted.find((model) => !Object.hasOwn(MODELS, model));
if (unknown !== undefined) {
  console.error(`This script has no model "${unknown}". It has ${Object.keys(MODELS).join(", ")}`);
  process.exit(2);
}
for (const model of wanted) {
  const { repository, names, converter, ...settings } = MODELS[model];
  const folder = pathTo(`../.cache/models/${repository}`);
  for (const name of names.filter((each) => !existsSync(join(folder, each)))) {
    await download(`https://huggingface.co/${repository}/resolve/main/${name}`, join(folder, name));
  }
  await importModel(model, folder, converter ? [converted(converter, folder)] : names, settings);
}
