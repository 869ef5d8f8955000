---@meta

---@class Parts
---@field situation? boolean
---@field background? boolean
---@field memory? boolean
---@field talk? boolean
---@field reflection? boolean
---@field plan? boolean On by default, unless there is a schedule
---@field notes? boolean|"words" Off by default. With "words", a hearer takes its note from what was said
---@field schedule? boolean Off by default
---@field conversation? boolean Off by default
---@field ties? boolean Off by default

---@class GivenNote
---@field text string
---@field topic? string What a line calls it. Without one, it is never passed on
---@field place? string
---@field at? integer The tick at which it begins
---@field ticks? integer How long it lasts: an hour by default
---@field activity? string The verb that is done there
---@field going? boolean Whether the body will be there
---@field reason? string

---@class Note: GivenNote
---@field since integer When the body came by it
---@field from? integer Who told of it
---@field origin? integer Who first did
---@field conversation? integer In which it was told
---@field overheard? boolean

---@class Block
---@field hour number From which it holds, until the next
---@field activity string A verb with an `activity` and no arguments
---@field place string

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
---@field before? integer Only those before this tick
---@field between? integer Only the lines that passed with the body of this id
---@field conversation? integer Only its lines
---@field except? string[] None with one of these texts
---@field except_events? string[] None that records one of these

---@class Chat
---@field recalled? Recalled[] Fills `{memories}`
---@field schema? table A JSON schema. Without one, the answer is plain text
---@field max_tokens? integer
---@field is_sampled? boolean At 0.6, unless its role or its body has a temperature
---@field prompt? string The name of another job's template

---@class Result
---@field steps? table[] A plan, for the seam
---@field statements? { text: string, evidence?: integer[] }[] Rows for the body to remember
---@field data? any Plain data for `landed`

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
