// The baseline for thinking, as a village is usually written: one request at each wake and none while one is out,
// an unconstrained answer to a prompt that spells out the format, and one call for each embedding.
import { Ollama } from "ollama";

const [WAKE_TICKS, CAP_TICKS, RECALLED] = [50, 200, 8];
const client = new Ollama({ host: process.env.OLLAMA_HOST });

export async function embedEach(model, texts) {
  const vectors = [];
  for (const input of texts) vectors.push((await client.embed({ model, input })).embeddings[0]);
  return vectors;
}

function promptFor(world, { name, persona, state, sight }, memories) {
  const verbs = world.verbs.map(
    (verb) => `- ${verb.name}${verb.args.map((arg) => `, with "${arg.name}"`).join("")}: ${verb.what}`,
  );
  return `You are ${name}. ${persona} ${world.what}
Your store holds ${Math.round(state[0].value)} of ${state[0].max} grams. You see: ${sight.map((other) => other.name).join(", ") || "no one"}.
You remember:
${memories.map(({ text }) => `- ${text}`).join("\n")}
The verbs are:
${verbs.join("\n")}
Write a plan of one to three steps, using only those verbs. Reply with JSON alone, like this:
{"steps": [{"verb": "forage", "reason": "I am hungry"}, {"verb": "wander", "reason": "to see who is about"}]}`;
}

function stepsIn(answer) {
  try {
    return JSON.parse(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1)).steps ?? [];
  } catch {
    return [];
  }
}

/** Drives a run that has no minds of its own, at its watched pace. */
export async function thinkPlainly(run, { chat, embedding }, ticks) {
  const tally = { accepted: 0, refused: {}, served: new Set(), seconds: 0 };
  const [people, vectors] = [run.members.filter((member) => member.has_persona), new Map()];
  let [turn, flight] = [0, undefined];

  async function ask(body, tick, reading, rows) {
    const startedMs = performance.now();
    for (const row of rows) if (!vectors.has(row.id)) vectors.set(row.id, (await embedEach(embedding, [row.text]))[0]);
    const [question] = await embedEach(embedding, [`What should ${reading.name} do now?`]);
    const score = (row) =>
      0.5 ** ((tick - row.tick) / 250) +
      row.weight / 10 +
      vectors.get(row.id).reduce((sum, x, i) => sum + x * question[i], 0);
    const content = promptFor(run.world, reading, rows.toSorted((a, b) => score(b) - score(a)).slice(0, RECALLED));
    const options = { temperature: 0, num_predict: 256, num_ctx: 4096 };
    const { message } = await client.chat({ model: chat, messages: [{ role: "user", content }], options });
    return { body, tick, steps: stepsIn(message.content), seconds: (performance.now() - startedMs) / 1000 };
  }

  while (run.tick < ticks) {
    if (flight?.landed) {
      const { body, tick, steps, seconds } = flight.landed;
      const { ok, check } = run.tick - tick > CAP_TICKS ? { check: "freshness" } : await run.propose(body, steps);
      if (ok) tally.accepted++;
      else tally.refused[check] = (tally.refused[check] ?? 0) + 1;
      tally.served.add(body);
      tally.seconds += seconds;
      flight = undefined;
    }
    if (!flight && run.tick % WAKE_TICKS === 0) {
      const { id } = people[turn++ % people.length];
      const asked = (flight = {});
      asked.done = ask(id, run.tick, await run.reading(id), await run.memories(id)).then(
        (landed) => (asked.landed = landed),
      );
    }
    await run.advance(1, { hz: run.world.hz });
  }
  await flight?.done;
  return tally;
}
