// Gives Ollama a model from its files, through the HTTP API, which keeps the folder names that some models need.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Ollama } from "ollama";

const client = new Ollama({ host: process.env.OLLAMA_HOST });

// Ollama never runs a model's own chat template, and without this one the system message would vanish.
export const CHAT_ML = {
  template: "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n",
  parameters: { stop: ["<|im_end|>"] },
};

async function upload(path) {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  const digest = `sha256:${hash.digest("hex")}`;
  const url = `${client.config.host}/api/blobs/${digest}`;
  if ((await fetch(url, { method: "HEAD" })).ok) return digest;
  const response = await fetch(url, {
    method: "POST",
    body: createReadStream(path),
    duplex: "half",
    redirect: "error",
  });
  if (!response.ok) throw new Error(`Ollama refused ${path}: ${await response.text()}`);
  return digest;
}

export async function importModel(model, folder, names, settings = {}) {
  const files = {};
  for (const name of names) files[name] = await upload(join(folder, name));
  for await (const _ of await client.create({ model, files, ...settings, stream: true }));
  console.log(`Ollama has ${model}`);
}
