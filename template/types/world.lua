---@meta world
-- What `require("world")` gives, for the Lua language server. Nothing here is run.

---@alias Names string|string[]

---@class WorldModule
local world = {}

---Starts a world. Make declarations on what this gives, and return it from `world.lua`.
---@param declaration WorldDeclaration
---@return WorldBuilder
function world.new(declaration) end

---Reads a JSON, YAML, CSV or TSV file from the world's folder. A spreadsheet gives a list of rows.
---@param file string
---@param columns? table<string, string> those to read from a spreadsheet, as in `{ name = "string", age = "integer?" }`
---@return any
function world.data(file, columns) end

---Reads a map that the Tiled editor has saved as JSON, for a grid's `map`.
---@param file string
---@param options? TiledOptions
---@return TiledMap
function world.tiled(file, options) end

---Says that a table, or a function's locals, can be lost with no effect on any result. Call it as a file loads.
---@generic T: table|function
---@param value T
---@return T
function world.cache(value) end

---Checks a table as the engine checks its own, with rules such as `{ name = "string", age = "integer?" }`.
---@param what string what an error calls it
---@param t any
---@param rules table<string, string>
function world.expect(what, t, rules) end

---A number as text, the same on every Lua.
---@param number number
---@param decimals integer
---@return string
function world.fixed(number, decimals) end

---@class WorldBuilder
---@field kind fun(self, declaration: KindDeclaration) A kind of body
---@field verb fun(self, declaration: VerbDeclaration) Something that a body can do
---@field routine fun(self, declaration: RoutineDeclaration) A verb that is made of steps
---@field law fun(self, clauses: Law) What may never be done, and by whom. The first clause that binds a step decides it
---@field field fun(self, declaration: FieldDeclaration) A number on each cell, read as `w.<name>`
---@field space fun(self, declaration: SpaceDeclaration) A type of space of the world's own
---@field network fun(self, declaration: NetworkDeclaration) Links between bodies, wherever they stand, as `w.<name>`
---@field rule fun(self, declaration: RuleDeclaration) Code that belongs to no body
---@field measure fun(self, name: string, read: fun(w: World): number) A number for the log and the summary
---@field labels fun(self, declaration: LabelsDeclaration) Words and units that people are shown for its names
---@field input fun(self, declaration: InputDeclaration) What an embedding program may send in
---@field query fun(self, declaration: QueryDeclaration) What the world may ask of the game, with `w:query`
---@field command fun(self, declaration: CommandDeclaration) A console command
---@field migration fun(self, declaration: MigrationDeclaration) Brings older saves up to a version
---@field setup fun(self, run: fun(w: World)) Runs at founding, and again for each episode
---@field player fun(self, arrive: fun(w: World): Body) Gives the body of the person at the console
---@field job fun(self, declaration: JobDeclaration) Something that a model is asked for, or a change to a built-in job
---@field slot fun(self, declaration: SlotDeclaration) Words that any prompt can hold, as `{name}`
---@field scorer fun(self, declaration: ScorerDeclaration) A score that is added to each row's in recall
---@field level fun(self, declaration: LevelDeclaration) The world with some keys changed
---@field include fun(self, files: Names) Reads declarations from Lua, YAML or JSON files
---@field meter fun(self, declaration: MeterDeclaration) A bounded number on a body
---@field cascade fun(self, declaration: CascadeDeclaration) One meter drains another while it is low
---@field modulation fun(self, declaration: ModulationDeclaration) A low meter weakens some affordances
---@field affordance fun(self, declaration: AffordanceDeclaration) A thing in a place, used with INTERACT
---@field place fun(self, declaration: PlaceDeclaration) A named part of the space, which may be inside another
---@field object fun(self, declaration: ObjectDeclaration) A thing in a place, with state that verbs change
---@field door fun(self, declaration: DoorDeclaration) An object that is a wall while it is closed
---@field ground fun(self, declaration: GroundDeclaration) Floor that is slow to cross
---@field effect fun(self, declaration: EffectDeclaration) Something that lasts for some ticks
---@field delayed fun(self, declaration: DelayedDeclaration) A command that `w:delay` can queue
---@field item fun(self, declaration: ItemDeclaration) A type of thing to carry
---@field inventory fun(self, declaration: InventoryDeclaration) How much can be carried
---@field variable fun(self, declaration: VariableDeclaration) State with a type and an access policy, read as `w.<name>`
---@field transition fun(self, declaration: TransitionDeclaration) A write that is made every tick
---@field reward fun(self, declaration: RewardDeclaration) What a body is paid each tick
---@field episode fun(self, declaration: EpisodeDeclaration) When the world ends, or starts again
---@field starts fun(self, declaration: StartsDeclaration) Varies how training's episodes begin
---@field brain fun(self, declaration: BrainDeclaration) The network that `moonvale train` trains
---@field training fun(self, declaration: TrainingDeclaration) How it is trained

---@class WorldDeclaration
---@field name string
---@field what? string Opens every prompt
---@field about? string A description for people, which is in no prompt
---@field space SpaceSettings|fun(params: table): SpaceSettings
---@field params? table<string, number|string|boolean|Parameter> Set with `--set`, read as `w.params.<name>`
---@field state? table The first value of `w.state`
---@field version? integer Raise it for a patch that needs a migration. It starts at 1
---@field hz? integer Ticks a second when watched
---@field measure_every? integer Ticks between logged measures
---@field seam? SeamSettings
---@field witness? WitnessSettings
---@field prompts? Prompts
---@field level? string The default level
---@field moves? boolean Gives the space's moves as verbs
---@field clock? Clock
---@field vision? Vision
---@field layout? "declared"|"random"|fun(params: table): string Where affordances go
---@field difficulty? number Multiplies every meter's `passive`
---@field parts? Parts|fun(params: table): Parts Which parts of a mind it has

---@class SpaceSettings
---@field type "grid"|"continuous"|"aspatial"|"graph"|string Or the name of a space that the world declares
---@field width? number
---@field height? number
---@field depth? number
---@field size? number[] For any number of axes
---@field map? Names|TiledMap A drawing, in which `#` is a wall; or what `world.tiled` gives
---@field legend? table<string, string> Names the map's other marks
---@field opaque? boolean Whether walls stop sight
---@field boundary? "clamp"|"wrap"|"bounce"|"sticky"
---@field metric? "euclidean"|"manhattan"|"chebyshev"
---@field diagonals? boolean
---@field step? number The length of a move in a continuous space
---@field reach? number How near a thing must be there to be underfoot
---@field headings? integer
---@field speeds? integer
---@field nodes? string[] A graph's named nodes
---@field links? Edge[] Between those
---@field directed? boolean Whether a graph's links go one way
---@field [string] any The options of a space that the world declares

---@class SpaceDeclaration
---@field name string What `type` calls it
---@field options? table<string, string> The keys that it takes beside `type`, with rules as for `world.expect`
---@field axes Names The numbers that say where a thing is
---@field locations fun(options: table): table[] All of them. One with a `name` is a named place
---@field exits fun(at: Point, w: World, options: table): Exit[]
---@field moves? Names Those that exits may be named after
---@field distance? fun(from: Point, to: Point, options: table): number Hops along the exits by default
---@field visible? fun(from: Point, to: Point, w: World, options: table): boolean Whether nothing is in the way
---@field describe? fun(at: Point, options: table): string A location in a prompt
---@field draw? fun(at: Point, options: table): number, number Where the viewer puts it

---@class NetworkDeclaration
---@field name string
---@field what? string Opens the list of a body's links in its prompt
---@field directed? boolean
---@field hidden? boolean No prompt shows it

---@class Parameter
---@field default? number|string|boolean
---@field type? "number"|"integer"|"string"|"boolean"
---@field min? number
---@field max? number
---@field options? Names
---@field what? string

---@class SeamSettings
---@field max_steps? integer The most steps in a plan
---@field horizon_ticks? integer The longest that a plan may take
---@field fresh_ticks? integer The latest that an answer may land

---@class WitnessSettings
---@field sighting_weight? integer
---@field first_heard_weight? integer
---@field heard_weight? integer
---@field death_weight? integer
---@field look_ticks? integer Ticks between looks around
---@field forget_ticks? integer Ticks out of sight before a sighting is news again

---@class Prompts
---@field system? string
---@field plan? string
---@field line? string
---@field retell? string
---@field greet? string
---@field turn? string
---@field questions? string
---@field reflect? string

---@class KindDeclaration
---@field name string
---@field glyph? string Its mark on a map
---@field colour? string A CSS colour
---@field count? integer|fun(params: table): integer How many stand on empty cells before `setup`
---@field sight? number How far it perceives and witnesses
---@field state? table<string, any> A new body's fields
---@field hidden? Names States and meters that no prompt or observation shows
---@field track? Names States, meters and coordinates that are logged for each body with every sample
---@field verbs? Names The verbs that it has: all by default
---@field order? "id"|"shuffled"|"mixed"
---@field turns? boolean It acts only when asked
---@field habit? fun(me: Body, w: World, question: Asked): string|Step|false|nil What it does with an empty mailbox
---@field tick? fun(me: Body, w: World) Runs every tick, and does not pass the seam
---@field view? fun(me: Body, w: World): string? More text for its prompt

---@class VerbDeclaration
---@field name string
---@field what? string Its line in a prompt
---@field ticks? integer|string How long it takes, or the argument that says so
---@field args? table<string, Argument>
---@field when? fun(me: Body, w: World): any Whether the body has it now
---@field useful? fun(me: Body, w: World): any Only narrows menus and masks
---@field check? fun(me: Body, w: World, step: Step): string|false|nil Why it cannot be done
---@field run? Outcome|fun(me: Body, w: World, step: Step) Runs on the first tick
---@field each? fun(me: Body, w: World, step: Step): "done"|false|nil Runs at the end of each period
---@field every? integer The ticks in a period
---@field finish? fun(me: Body, w: World, step: Step) Runs when a step with `each` ends
---@field interruptible? boolean A new plan cuts it short
---@field memory? Memory What witnesses write down
---@field speech? boolean It takes a text, and at most a body to say it to
---@field enabled? boolean If false, no one has it
---@field action? boolean If false, a policy cannot take it
---@field menu? boolean If false, no prompt offers it
---@field writes? Write[] They land once every body has acted
---@field walk? boolean A body first walks until the argument that has a `within` is in reach
---@field activity? string What those in sight are told that the body is doing, such as "working"
---@field duty? boolean An invitation for the same time is a clash
---@field asleep? boolean The body is not approached, and takes in no news

---@class RoutineDeclaration
---@field name string
---@field what? string Its line in a prompt
---@field args? table<string, Argument> A step takes those that it does not give itself
---@field steps (PlanStep|fun(me: Body, w: World, step: Step): PlanStep|false|nil)[]
---@field unless? fun(me: Body, w: World, step: Step): any Calls it off, at any tick
---@field interruptible? boolean A new plan cuts it short: true by default
---@field when? fun(me: Body, w: World): any Whether the body has it now
---@field useful? fun(me: Body, w: World): any Only narrows menus and masks
---@field check? fun(me: Body, w: World, step: Step): string|false|nil Why it cannot be begun
---@field finish? fun(me: Body, w: World, step: Step) Runs when it ends, however it ends
---@field memory? Memory What witnesses write down once all its steps are done
---@field enabled? boolean If false, no one has it
---@field action? boolean If false, a policy cannot take it
---@field menu? boolean If false, no prompt offers it
---@field walk? boolean A body first walks until the argument that has a `within` is in reach
---@field activity? string What those in sight are told that the body is doing, such as "working"
---@field duty? boolean An invitation for the same time is a clash
---@field asleep? boolean The body is not approached, and takes in no news

---@alias PlanStep string|Step|Pause

---@class Pause
---@field wait integer|PauseEnd|fun(me: Body, w: World, step: Step): any Ticks; a tick; or in a routine, until this holds

---@class PauseEnd
---@field tick integer

---@class Argument
---@field type "body"|"object"|"place_name"|"place"|"point"|"choice"|"boolean"|"integer"|"number"|"list"|"text"
---@field of? string|Argument What a list holds
---@field among? Names The places or objects that may be named
---@field within? number How far off a body, an object or a place may be
---@field unseen? boolean With `walk`, a body that is out of sight may be named
---@field where? fun(other: Body|Object, me: Body, w: World): any Who may be named
---@field options? Names
---@field default? string|number|boolean|any[]
---@field min? number
---@field max? number For a text, in characters; for a list, in items
---@field suggest? number[] The values offered to a model

---@class Memory
---@field text? string It may name `{me}`, an argument, or a field set on the step
---@field weight? integer From 1 to 10
---@field to? "sight"|"named"|"me"
---@field merge? boolean Makes one row of repeats
---@field when? fun(me: Body, w: World, step: Step): any

---@alias Law Clause[]|fun(params: table): Clause[]

---@class Clause
---@field never? string A verb
---@field allow? string A verb
---@field who? Names Profiles that it binds
---@field unless? Names Profiles that it spares
---@field target? Names Profiles, one of which a body named in the step has
---@field over? table<string, number> Only above these amounts
---@field at? Names Only at these places

---@class FieldDeclaration
---@field name string
---@field initial number|fun(w: World, x: integer, y: integer): number
---@field update? fun(value: number, w: World, x: integer, y: integer): number
---@field every? integer `update` reaches each cell once in this many ticks
---@field glyph? fun(value: number): string? A cell's mark on a map
---@field colour? string A CSS colour
---@field shown? fun(value: number, tick: integer): number What a map shades a cell by, in place of its value
---@field hidden? boolean No prompt shows it

---@class LabelsDeclaration
---@field measures? table<string, string|Label>
---@field fields? table<string, string|Label>
---@field state? table<string, string|StateLabel> For the world's state, bodies' state and meters, and variables
---@field outcomes? table<string, string> A sentence for each way that the world can end

---@class Label
---@field label? string Shown in place of the name
---@field unit? string
---@field what? string What it means

---@class StateLabel: Label
---@field values? table<string|number|boolean, string> Words for some of its values
---@field body? boolean It holds a body or its id, and is shown as a name
---@field colours? table<any, string> CSS colours for the bodies that have some values
---@field internal? boolean It is bookkeeping, which tables leave out

---@class RuleDeclaration
---@field name? string
---@field every? integer
---@field run fun(w: World)

---@class MigrationDeclaration
---@field name? string
---@field to integer The version that it brings a save to
---@field run? fun(save: Save) Edits the save as data, before anything in it is checked
---@field after? fun(w: World) Runs once the save is in the world, after every migration's `run`

---@alias SavedFamily "kind"|"item"|"verb"|"field"|"variable"|"effect"|"delayed"|"affordance"|"place"|"ground"|"network"

---@class Save
---@field state table Its `w.state`
---@field tick integer
---@field body fun(self, name: string): Body? One body, living or dead
---@field bodies fun(self, kind?: string): Body[] The living and the dead
---@field rename fun(self, family: SavedFamily, old: string, new: string) Follows a declaration that has been renamed
---@field drop fun(self, family: SavedFamily, name: string) Forgets all that the save holds of a declaration
---@field rename_key fun(self, owner: string, old: string, new: string) In a kind, or in "w.state". A key may be a path, as in "bag.coins"
---@field drop_key fun(self, owner: string, key: string)
---@field shift fun(self, ...: number) Moves everything, for a map that has grown to the west or north

---@class InputDeclaration
---@field name string
---@field args? table<string, Argument>
---@field run fun(w: World, args: table<string, any>): any What it returns goes back to the sender

---@class QueryDeclaration
---@field name string
---@field args? table<string, Argument> What the world asks about
---@field answer table<string, Argument> What the game gives back. With no game, each has its default
---@field run fun(w: World, args: table<string, any>, answer: table<string, any>) Runs before the next tick

---@class CommandDeclaration
---@field name string
---@field usage? string
---@field what string
---@field run fun(me: Body, w: World, words: string[]): string|CommandResult|nil It only looks

---@class CommandResult
---@field text? string
---@field steps? Step[] A plan for the player
---@field again? boolean Runs the command again once they are done

---@class LevelDeclaration
---@field name string
---@field what? string
---@field params? table<string, number|string|boolean> New defaults
---@field [string] any A key of `world.new`, or changes to a family, such as `meters = { energy = { passive = 1 } }`

return world
