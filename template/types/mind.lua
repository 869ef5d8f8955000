---@meta

---@class JobDeclaration
---@field name string A built-in job's name changes that job
---@field every? integer The fewest ticks from one landing to the next asking
---@field due? fun(me: Body, w: World, mind: table): any Whether it is wanted now. A table becomes `thought.cause`
---@field prompt? string Its template
---@field role? "hero"|"small" The model that it asks: `small` by default
---@field calls? integer The most calls that it makes: 1 by default
---@field run? fun(thought: Thought): table Returns a request or a result. Only a built-in job can do without
---@field landed? fun(mind: table, landing: Landing) Keeps what it needs of the result in `mind`
---@field enabled? boolean

---@class SlotDeclaration
---@field name string
---@field text fun(me: Body, w: World, mind: table): string|number|false|nil

---@class ScorerDeclaration
---@field name string `recency`, `weight` or `relevance` takes the place of that score
---@field score fun(row: Row, thought: Thought): number

---@class Recalled
---@field row Row
---@field score number

---@class Query
---@field question? string What relevance is measured against
---@field count? integer How many of the best
---@field latest? integer Only the last so many
---@field since? integer Only those from this tick on
---@field except? string[] None with one of these texts

---@class Chat
---@field recalled? Recalled[] Fills `{memories}`
---@field schema? table A JSON schema. Without one, the answer is plain text
---@field max_tokens? integer
---@field prompt? string The name of another job's template

---@class Result
---@field steps? table[] A plan, for the seam
---@field statements? { text: string, evidence?: integer[] }[] Rows for the body to remember
---@field note? any Plain data for `landed`

---@class Landing
---@field tick integer
---@field body Body
---@field cause table
---@field result Result
---@field verdict { ok: boolean, check?: string, why?: string }

---@class Thought
---@field tick integer When the body was asked
---@field reading table What a mind of the host's own would be told
---@field cause table
---@field recall fun(self, query: string|Query, go_on: fun(recalled: Recalled[]): table): table The best rows, best first
---@field rows fun(self, query: Query, go_on: fun(recalled: Recalled[]): table): table Rows as written, oldest first
---@field chat fun(self, chat: Chat, go_on: fun(answer: any): table?): table Asks the job's model
