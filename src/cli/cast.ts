import { type Run, UsageError } from "../index.js";

/** Applies each `--cast NAME=habit`, `NAME=MIND`, `NAME=model:MODEL` or `NAME=model:MODEL@TEMPERATURE`. */
export async function castFrom({ cast = [] }: { cast?: string[]; live?: boolean }, run: Run): Promise<void> {
  for (const text of cast) {
    const [, name, model, temperature, mind] =
      /^\s*(.+?)\s*=\s*(?:model:(.*?)(?:@([\d.]+))?|(\S+))\s*$/.exec(text) ?? [];
    if (name === undefined)
      throw new UsageError(`--cast takes NAME=habit, NAME=MIND or NAME=model:MODEL@TEMPERATURE, and got "${text}"`);
    await run.cast(name, {
      mind,
      model: model || undefined,
      temperature: temperature === undefined ? undefined : Number(temperature),
    });
  }
}
