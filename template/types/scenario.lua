---@meta scenario
-- What `require("scenario")` gives, for the Lua language server. Nothing here is run.

---@alias Who string|integer A body's name, in any case, or its id

---@class Stage
---@field found fun(self, world: string, options?: FoundOptions): Run Starts a run. A path starts from this file's folder
---@field load fun(self, bytes: string, options: FoundOptions|{ world: string }): Run Goes on from a save
---@field equal fun(self, got: any, wanted: any) Fails where they differ, looking inside tables
---@field less fun(self, a: number, b: number) Fails unless `a < b`

---@class FoundOptions
---@field seed? integer
---@field params? table<string, number|string|boolean>
---@field law? Clause[] In place of the world's own
---@field from? string A tape to replay
---@field replay_inputs? boolean Repeats the tape's inputs too
---@field record? string A tape to write
---@field live? boolean Attaches the models
---@field lockstep? boolean The world waits for each answer
---@field hz? number|"watched"
---@field stretch_ticks? integer

---@class Verdict
---@field ok boolean
---@field check? "shape"|"vocabulary"|"grounding"|"law"|"reach"|"freshness" The first that failed
---@field step? integer
---@field clause? integer
---@field why? string

---@class Row
---@field id integer
---@field tick integer
---@field kind "saw"|"did"|"heard"|"reflected"
---@field event string The verb or event that it came from
---@field text string
---@field weight integer
---@field about integer[]
---@field data? table
---@field [string] any

---@class Run
---@field advance fun(self, ticks: integer, options?: { hz?: number }) Fewer, if the world ends
---@field propose fun(self, who: Who, steps: Step[]): Verdict Puts a plan through the seam
---@field send fun(self, input: string, args?: table): any Gives what the input returns
---@field eval fun(self, code: string): any Runs Lua in the world, with `w` at hand
---@field advance_until fun(self, condition: string, ticks: integer): boolean Stops where a Lua expression first holds
---@field console fun(self, lines: string|string[]): string Types at the console, and gives what it printed
---@field script fun(self, file: string): string The same, from a file
---@field add_player fun(self): integer
---@field set_away fun(self, who: Who, away: boolean)
---@field set_profile fun(self, who: Who, profile: string)
---@field set_paused fun(self, paused: boolean)
---@field cast fun(self, who: Who, driver: { mind?: string, model?: string, temperature?: number })
---@field pass fun(self, who: Who) Takes the default answer
---
---@field tick fun(self): integer
---@field outcome fun(self): string?
---@field world fun(self): table Its declarations, as data
---@field questions fun(self): table[] What is being asked
---@field will_answer fun(self, who: Who): boolean Whether it owes an answer that may still come
---@field body fun(self, who: Who): Body A copy
---@field bodies fun(self, kind?: string): Body[] Copies of the living
---@field state fun(self): table A copy of `w.state`, with ids for bodies
---@field listing fun(self): table<string, any> Every value in the world, by its path
---@field map fun(self, who: Who, size: { width: integer, height: integer }): table The marks around a body
---@field measures fun(self): table<string, number>
---@field digest fun(self): string
---@field summary fun(self): table
---@field memories fun(self, who: Who): Row[]
---@field notes fun(self, who: Who): Note[]
---@field ledger fun(self): table[] Each proposal, with its verdict
---@field recall fun(self, who: Who, question: string): table[]
---@field trace fun(self, words: string): table[]
---@field reading fun(self, who: Who): table What a mind would be told now
---@field observe fun(self, who: Who): table What a policy would be given
---@field inspect fun(self): table
---@field save fun(self): string
---@field close fun(self)

---Declares a test. `moonvale test` runs those in each file named `*_test.lua`.
---@param name string
---@param body fun(s: Stage)
local function scenario(name, body) end

return scenario
