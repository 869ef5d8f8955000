// Gets an answer to each question that the world has put, while the world waits.
import type { Question } from "../protocol/world-messages.js";
import { isMinded } from "./casting.js";
import { type Dispatch, type Flight, type Job, type Landed, Stalled, waitingInVain } from "./dispatch.js";
import { ownMind } from "./jobs/own-mind.js";
import { turn } from "./jobs/turn.js";
import { hasPolicy } from "./reflexes.js";

const MOST_FAILURES = 3;

interface Seat {
  question: Question;
  refusals: number;
  failures: number;
  refusal?: string | undefined;
}

const cannotGoOn = ({ stage }: Dispatch, { question }: Seat, why: string): Stalled =>
  new Stalled(waitingInVain(stage, question.body, why));

/** Gives nothing when there is no verb to answer with, and the default has been taken. */
async function put(dispatch: Dispatch, seat: Seat): Promise<Flight | undefined> {
  const [{ stage, source }, { question, refusal }] = [dispatch, seat];
  const [reading, { mind }] = [await stage.reading(question.body), stage.member(question.body)];
  if (reading.menu.length === 0) return stage.takeDefault(question.body).then(() => undefined);
  const job: Job =
    mind === undefined
      ? { name: "turn", chatCalls: 1, run: (request) => turn(request, question.text, refusal) }
      : { name: "turn", chatCalls: 0, run: (request) => ownMind(request, mind, { question: question.text, refusal }) };
  if (!dispatch.affords(job.chatCalls) || !dispatch.affordsMind(mind))
    throw cannotGoOn(dispatch, seat, "the budget is spent");
  const flight = stage.tick > source.lastTick ? undefined : await dispatch.send(job, reading);
  if (!flight || flight.passage.landsAt() === Infinity) throw cannotGoOn(dispatch, seat, "the tape has run out");
  return flight;
}

/** Says whether the seat must be asked again. */
async function settle(dispatch: Dispatch, seat: Seat, landed: Landed): Promise<boolean> {
  // Only a tape lands a failed turn, and it holds the next try as a request of its own.
  if ("fault" in landed) {
    if (++seat.failures < MOST_FAILURES) return true;
    throw cannotGoOn(dispatch, seat, `${MOST_FAILURES} calls failed, the last with: ${landed.fault.message}`);
  }
  seat.failures = 0;
  if (!("verdict" in landed) || landed.verdict.ok) return false;
  seat.refusal = landed.verdict.why;
  if (seat.refusals++ < seat.question.retries) return true;
  await dispatch.stage.takeDefault(seat.question.body);
  return false;
}

export async function takeTurns(dispatch: Dispatch): Promise<void> {
  const { stage, source } = dispatch;
  const minded = stage.questions.filter(
    ({ body }) => isMinded(stage.member(body), source) && !hasPolicy(stage.member(body), source),
  );
  const waiting: Seat[] = minded.map((question) => ({ question, refusals: 0, failures: 0 }));
  while (waiting.length > 0) {
    const flights: [Seat, Flight | undefined][] = [];
    for (const seat of waiting.splice(0, source.thought.in_flight ?? 1))
      flights.push([seat, await put(dispatch, seat)]);
    // They are judged in the order they were asked, whichever came back first.
    const again: Seat[] = [];
    for (const [seat, flight] of flights)
      if (flight && (await settle(dispatch, seat, await dispatch.receive(flight)))) again.push(seat);
    waiting.unshift(...again);
  }
}
