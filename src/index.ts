export { Console, type ConsoleOptions } from "./console/console.js";
export { Narrator, type NarratorOptions } from "./console/narrator.js";
export { describeSummary, excerpt, figure, money, oneLine, printable, table, troublesOf } from "./console/wording.js";
export { hint, messageOf, MoonvaleError, OptionError, UsageError } from "./errors.js";
export { checkWorld, type CheckOptions } from "./host/tools/check.js";
export { editUnit, readUnit, type Unit, unitsOf } from "./host/tools/edit.js";
export { readText } from "./files/read.js";
export { createHost, type Host, type LoadOptions } from "./host/host.js";
export { type HostOptions, readLaw, readModels, readThought, type RunOptions } from "./host/options.js";
export { type Scenario, scenarioFiles, type ScenarioOptions, scenariosIn } from "./host/tools/scenarios.js";
export type { Agent } from "./scripts/agent.js";
export type * from "./scripts/agent-types.js";
export type { ScriptOptions } from "./scripts/job.js";
export type { Finding } from "./models/routes.js";
export { type StepMachine, stepMachine, type StepMachineOptions } from "./scripts/step-machine.js";
export type { RunDiff } from "./host/stored/diff.js";
export { csvOf, type ExportOptions, sweepTableText, TABLE_NAMES } from "./host/stored/export.js";
export type { ForkOptions } from "./host/stored/fork.js";
export type { StoredRun } from "./host/stored/listing.js";
export type { ResumeOptions } from "./host/stored/resume.js";
export type { Conversation } from "./minds/conversations.js";
export type { Life, News, Spread } from "./protocol/life-messages.js";
export type { Trace } from "./protocol/trace.js";
export type { Review } from "./host/stored/review.js";
export { MOST_RUNS as MOST_SWEEP_RUNS } from "./host/sweep/design.js";
export {
  type StoredSweep,
  SURVEY_PREFIX,
  type SweepCell,
  type SweepQuery,
  type SweepRun,
  type SweepTable,
} from "./host/sweep/results.js";
export type { Estimate } from "./host/sweep/statistics.js";
export { measuresOf, spendingColumns } from "./host/sweep/tables.js";
export type { SweepOptions, SweepProgress, SweepResult } from "./host/sweep/sweep.js";
export type { JobEvent, WorkOptions } from "./host/sweep/queue.js";
export { replayTrace, type TraceDifference, type TraceResult } from "./host/tools/traces.js";
export { bundledWorlds } from "./files/worlds.js";
export { parsedJson, stableJson } from "./json.js";
export type { LuaValue } from "./protocol/codec.js";
export { LimitError, LuaError } from "./runtime/lua-error.js";
export type { LuaProfile } from "./runtime/profile.js";
export { QueryFailed } from "./run/queries.js";
export type { RuntimeName } from "./runtime/runtimes.js";
export type { Looks, Portrait, Scene } from "./protocol/scene-messages.js";
export type { Limits } from "./runtime/vm.js";
export type {
  BodyView,
  Check,
  Inspection,
  Member,
  Observation,
  Patch,
  Question,
  Reading,
  Step,
  Stumble,
  Verb,
  Verdict,
  WorldDescription,
  WorldEvent,
} from "./protocol/world-messages.js";
export { MindFailed } from "./minds/source.js";
export type { MindFunction as Mind, MindRequest, MindTools, Spend } from "./minds/mind.js";
export type { Policy } from "./minds/mind.js";
export type { PolicyScores } from "./models/tape.js";
export { isAcceptedPlan, type LedgerRow, type Proposed, proposedIn } from "./minds/ledger.js";
export { type MemoryRow, wordsOf } from "./minds/memory.js";
export type { Recalled } from "./minds/recall.js";
export { type ModelChanges, type ThoughtChanges, thoughtFrom } from "./models/settings.js";
export { TapeMismatch } from "./models/call.js";
export { unaccented } from "./names.js";
export type { Clock, Timer } from "./clock.js";
export type { Db, Row, SqlValue, Statement } from "./store/database/db.js";
export { allowNet, type Fetch, type FetchRequest, type FetchResponse } from "./scripts/fetch.js";
export { ollama, openai, service } from "./host/network.js";
export { type ModelOptions, withChatModel, withoutServers } from "./models/options.js";
export type { Forecast, ForecastOptions } from "./host/sweep/forecast.js";
export { ModelFault, type ModelServer } from "./models/server.js";
export { postgres, type PostgresOptions } from "./store/database/postgres.js";
export { sqlite } from "./store/database/sqlite.js";
export type { RunEvents } from "./run/events.js";
export type { Hearing, MindsReport, Onlooker } from "./run/onlooker.js";
export { Player, type Suggestion } from "./run/player.js";
export { advanceUnlessAborted } from "./run/interrupt.js";
export type { InterviewOptions, Run, SurveyOptions } from "./run/run.js";
export type { Summary } from "./run/summary.js";
export type { Verdicts } from "./run/written.js";
export type { ProposalQuery, RowQuery } from "./store/archive.js";
export type { RunQuery } from "./store/runs.js";
export type { Weighing } from "./store/queries.js";
export type { TrackQuery, TrackRow } from "./store/tracks.js";
export type { Curve, TrainingRecord } from "./store/trainings.js";
export { probeModels, type ProbeResult } from "./host/tools/probes.js";
export type { Interview } from "./minds/interview.js";
export { checkedQuestions, type Questions, type SurveyQuestion } from "./minds/questions.js";
export { readSurvey, type StoredSurveyOptions, type Surveyed } from "./host/stored/survey.js";
export type { Replayed, ReplayOptions } from "./host/bundle/replay.js";
export type { PlotOptions } from "./host/plot.js";
export type { Note } from "./protocol/world-messages.js";
export { linesOfData } from "./console/data-lines.js";
