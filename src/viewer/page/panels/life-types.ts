// What the server says of lives and of news.
import type { Result } from "../link.js";

export type Lived = NonNullable<Result<"life">>;
export type LivedDay = NonNullable<Lived["day"]>;
export type Talk = Result<"conversations">["talks"][number];
export type Reply = Result<"interview">;
export type Spread = NonNullable<Result<"spread">>;
export type Telling = Spread["tellings"][number];
export type Person = Telling["by"];
