// Learns which queue a ticket belongs in. Run it with `node examples/triage/triage.ts [SEED]` on Node 22.18 or later.
import { createHost, type Decider, type TaskState, type Tool } from "moonvale";

const QUEUES = ["accounts", "billing", "engineering", "support"] as const;
const TROUBLES = ["I cannot sign in", "the export is slow", "I want a refund", "the page is blank"];
const [TICKETS_A_ROUND, ROUNDS] = [100, 4];

type Queue = (typeof QUEUES)[number];
type Customer = { plan: "team" | "solo"; seats: number };

let state = Number(process.argv[2] ?? 1) * 7919;
const draw = (count: number): number => (state = (state * 48271) % 2147483647) % count;

/** The agent is never told this rule. A ticket in any other queue is sent back. */
function rightQueue({ text, features: { plan, seats } }: TaskState<Customer>): Queue {
  if (text.includes("refund")) return plan === "team" ? "accounts" : "billing";
  return plan === "team" && seats > 20 ? "engineering" : "support";
}

const sendTo = (queue: Queue): Tool<Customer> => ({
  what: `Send it to ${queue}.`,
  run: (ticket) => (queue === rightQueue(ticket) ? { done: true } : { outcome: "no_effect" }),
});

/** It guesses, so that all the sense is learned. For a model, give `live: true` in its place. */
const decider: Decider<Queue> = (_, { options }) => {
  const open = QUEUES.filter((queue) => queue in options);
  return { choice: open[draw(open.length)]! };
};

async function work(label: string, mode: "shadow" | "rank", rounds: number): Promise<void> {
  const host = await createHost();
  const agent = host.agent({
    tools: {
      accounts: sendTo("accounts"),
      billing: sendTo("billing"),
      engineering: sendTo("engineering"),
      support: sendTo("support"),
    },
    question: "Which queue?",
    allowed: ({ steps }) => QUEUES.filter((queue) => steps.every(({ verb }) => verb !== queue)),
    decider,
    mode,
    explore: 0, // A decider that guesses tries every queue by itself.
  });
  for (let round = 1; round <= rounds; round++) {
    let steps = 0;
    for (let count = 0; count < TICKETS_A_ROUND; count++) {
      const text = `Hello, ${TROUBLES[draw(TROUBLES.length)]}.`;
      const ticket = await agent.begin(text, { features: { plan: draw(2) ? "solo" : "team", seats: draw(40) + 1 } });
      steps += (await ticket.run()).steps;
    }
    console.log(
      `${label}${rounds > 1 ? `, round ${round}` : ""}: ${(steps / TICKETS_A_ROUND).toFixed(2)} steps a ticket`,
    );
  }
  await host.close();
}

await work("the decider alone", "shadow", 1);
await work("learning", "rank", ROUNDS);
