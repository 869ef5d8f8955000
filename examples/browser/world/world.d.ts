// Written by `moonvale types`. After a change to the world, run that again.

interface Body {
  id: number;
  name: string;
  alive: boolean;
  busy: boolean;
  x: number;
  y: number;
  doing?: string;
  called?: string;
  profile?: string;
  persona?: string;
  mind?: string;
  model?: string;
  temperature?: number;
  player?: boolean;
  away?: boolean;
}

export interface HarbourWorld {
  bodies: {
    traveller: Body & { kind: "traveller"; bag: { bun: number; lantern: number; oil: number; shell: number }; coins: number };
    villager: Body & { kind: "villager"; answers: number; owed_answer: boolean };
  };
  state: {
    shells: Array<{ x: number; y: number }>;
    stage: string;
  };
  measures: {};
  events: "death" | "decision" | "found" | "note" | "quest" | "say" | "sighting" | "unseen";
  steps:
    | { verb: "UP"; reason?: string }
    | { verb: "DOWN"; reason?: string }
    | { verb: "LEFT"; reason?: string }
    | { verb: "RIGHT"; reason?: string }
    | { verb: "go"; to: { x: number; y: number }; reason?: string }
    | { verb: "work"; reason?: string }
    | { verb: "watch"; reason?: string }
    | { verb: "rest"; reason?: string }
    | { verb: "play"; reason?: string }
    | { verb: "sleep"; reason?: string }
    | { verb: "ask_for_help"; who: string | number; reason?: string }
    | { verb: "hand_over_lantern"; who: string | number; reason?: string }
    | { verb: "GO_TO"; place: "beach" | "cottage" | "inn" | "lookout" | "net loft" | "pier" | "shop door" | "square" | "stall"; reason?: string }
    | { verb: "say"; to: string | number; text: string; reason?: string };
  inputs: {
    raise_lantern: Record<string, never>;
    trade: { item: "oil" | "bun" | "shell" };
  };
  queries: {
    ferry_sees: {
      args: { who: HarbourWorld["bodies"][keyof HarbourWorld["bodies"]] };
      answer: { is_seen?: boolean };
    };
  };
}
