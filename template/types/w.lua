---@meta _
-- What a world's functions are handed while it runs: `w`, bodies and steps. Nothing here is run.

---@class Point
---@field x number To the east
---@field y number To the south
---@field [string] any

---@class NewBody
---@field name? string
---@field called? string What others call it, if not its name
---@field profile? string Which clauses of the law bind it
---@field persona? string Lets a model play it
---@field mind? string One of the host's minds, or "habit"
---@field model? string In place of the run's chat models
---@field temperature? number
---@field [string] any Its state, meters and coordinates

---@class Body: Point, NewBody
---@field id integer
---@field kind string
---@field alive boolean
---@field x integer Change it through `w:move` or `w:place`
---@field y integer
---@field player? boolean Whether it is the person at the console

---@class Step
---@field verb string
---@field [string] any Its arguments, and whatever the verb keeps on it

---@class Question
---@field verbs Names What it may be answered with
---@field text string
---@field retries? integer How often a refused answer is asked for again
---@field default? string|Step Taken when no answer is accepted

---@class Asked: Question
---@field verbs string[]

---@class Event
---@field text? string Written down as it is
---@field template? string A text whose `{slots}` are filled from `data`
---@field data? table
---@field to? Body|Body[] Its audience: those in sight by default
---@field by? Body
---@field at? Point
---@field about? Body|Body[]
---@field weight? integer From 1 to 10

---@class Item: Point
---@field id integer
---@field item string Its type
---@field age integer
---@field tags table
---@field holder? Body

---@class Effect
---@field name string
---@field ticks integer Those left
---@field intensity number

---@class Reward
---@field total number
---@field extrinsic number
---@field intrinsic number
---@field intrinsic_weight number
---@field shaping table<string, number>
---@field modifiers table<string, number>
---@field adjustment number
---@field retirement number
---@field so_far number

---@class Field
---@field at fun(self, where: Point|integer, y?: integer): number
---@field set fun(self, where: Point|integer, y_or_value: number, value?: number)
---@field add fun(self, where: Point|integer, y_or_amount: number, amount?: number)
---@field around fun(self, where: Point|integer, y?: integer): number, number, number The least, most and mean one move away
---@field sum fun(self): number
---@field count fun(self, above?: number): integer How many cells hold more
---@field peak fun(self, point: Point, radius: number): integer, integer, number The x, y and value of the fullest cell

---Each method takes the owner first, if there is one.
---@class Variable
---@field get fun(self, ...): any
---@field set fun(self, ...)
---@field add fun(self, ...)

---@alias Distribution "uniform"|"normal"|"lognormal"|"exponential"|"poisson"|"bernoulli"|"categorical"

---A body or another location, or on a graph a node itself: its name, or the id of the body whose own it is.
---@alias Node Point|string|integer

---@class Exit
---@field to Point|table
---@field cost? number
---@field name? string Of the move that takes it

---Its ends and its weight, under these keys or as a list.
---@class Edge
---@field from? Node
---@field to? Node
---@field weight? number
---@field [integer] Node|number

---@class Pattern
---@field type "ring"|"lattice"|"small_world"|"preferential"|"random"|"complete"|"edges"
---@field weight? number Of each link
---@field degree? number How many links each node has, on average
---@field rewire? number The chance that a link of a small world leaves its ring
---@field links? integer How many each new node makes, under preferential attachment
---@field chance? number That a pair of a random graph is linked
---@field width? integer Of a lattice, which is square by default
---@field wrap? boolean
---@field diagonals? boolean
---@field edges? Edge[] A number in one is a position in the list that is being connected

---@class Network
---@field connect fun(self, bodies: Body[], pattern: Pattern)
---@field link fun(self, from: Body, to: Body, weight?: number)
---@field cut fun(self, from: Body, to: Body): boolean Whether there was a link
---@field weight fun(self, from: Body, to: Body): number? Nothing, if there is no link
---@field degree fun(self, me: Body): integer
---@field links fun(self): { from: Body, to: Body, weight: number }[]
---@field near fun(self, me: Body, hops?: number, kind?: string): Body[] In id order
---@field distance fun(self, from: Body, to: Body): number In hops, or `math.huge`

---@class World
---@field tick integer
---@field width integer
---@field height integer
---@field params table<string, any>
---@field state table<any, any> What belongs to no body. It is saved with the run
---@field [string] Field|Variable|Network Each under its declared name
---
---@field spawn fun(self, kind: string, fields?: NewBody, at?: Node): Body At random, unless told where
---@field kill fun(self, body: Body) It dies in sight of others, and stays readable
---@field leave fun(self, body: Body) It gets away in sight of others, is paid for this tick, and stays readable
---@field remove fun(self, body: Body) It goes unnoticed, and is forgotten
---@field bodies fun(self, kind?: string): Body[] The living
---@field body fun(self, name_or_id: string|integer): Body Or nil, if there is none
---@field sum fun(self, kind: string, name: string): number A state's total over the living
---@field gini fun(self, kind: string, name: string): number How unequally they hold it
---@field addressed fun(self, me: Body): Body? Who has spoken to it and may still get an answer
---@field may fun(self, me: Body, step: string|Step): boolean, string? Whether the seam would let it start now, or why not
---@field give_plan fun(self, me: Body, plan: PlanStep[]) Replaces its plan. Each step is judged when it is due
---@field interrupt fun(self, me: Body) Ends whatever it is doing, and its plan
---@field is_busy fun(self, me: Body): boolean Whether a step is under way, or waiting in its mailbox
---@field doing fun(self, me: Body): string?, string? The verb under way; and in a routine, that of its step
---@field sees fun(self, me: Body, point: Point): boolean
---
---@field place fun(self, body: Body, to: Node|number, ...: number)
---@field move fun(self, body: Body, dx: number, ...: number) In a straight line, unless a wall is in the way
---@field wander fun(self, body: Body) One unobstructed move, at random
---@field approach fun(self, body: Body, target: Node) At most one along each axis. It seeks no way round a wall
---@field inside fun(self, at: Node|number, ...: number): boolean Whether a body could stand there
---@field distance fun(self, a: Node, b: Node): number
---@field offset fun(self, from: Point, to: Point): number, number, number The shortest way, by axis
---@field near fun(self, point: Node, radius: number, kind?: string): Body[] The other living bodies, in id order
---@field count fun(self, point: Node, radius: number, kind?: string): integer How many `near` would give
---@field survey fun(self, me: Body, radius: number, a?: string, b?: string): integer, number, number, number, number
---@field empty_cell fun(self): Point A random cell with no body, wall or affordance
---
---@field connect fun(self, nodes: Node[], pattern: Pattern) On a graph, adds links in a pattern
---@field link fun(self, from: Node, to: Node, weight?: number) Makes a link, or gives one a new weight
---@field cut fun(self, from: Node, to: Node): boolean Whether there was a link
---@field weight fun(self, from: Node, to: Node): number? Nothing, if there is no link
---@field degree fun(self, at: Node): integer How many links lead from it
---@field links fun(self): { from: string|integer, to: string|integer, weight: number }[]
---@field exits fun(self, at: Node): Exit[] On a graph, or in a space of the world's own
---@field route fun(self, from: Node, to: Node): Point[]?, number? The way of least weight, and that weight
---
---@field event fun(self, name: string, event?: Event) Writes a row for each of its audience
---@field ask fun(self, bodies: Body|Body[], question: Question) The next tick waits for their answers
---@field finish fun(self, ending: { outcome: string }) Ends the run after this tick
---@field settle fun(self, ticks: integer) Runs the fields alone
---@field sample fun(self, distribution: Distribution, ...): any
---
---@field is_at fun(self, point: Point, name: string): boolean Whether a place or affordance is underfoot
---@field nearest fun(self, point: Point, name: string): Point?
---@field way fun(self, me: Point, to: string|Point): string? The first move of a cheapest way
---@field way_cost fun(self, me: Point, to: string|Point): number? What the whole way costs, if there is one
---@field walk fun(self, me: Body, to: string|Point): boolean Makes that move, if there is one
---@field place_of fun(self, thing: Point|string): string? The full name of the innermost place round it
---@field places_called fun(self, name: string): string[] The full names that a short one stands for
---@field knows_place fun(self, me: Body, name: string): boolean
---@field known_places fun(self, me: Body): string[]
---@field learn_place fun(self, me: Body, name: string)
---@field forget_place fun(self, me: Body, name: string)
---@field object fun(self, name: string, near?: Point): Object Of several that share the name, the nearest
---@field objects fun(self, name?: string, place?: string): Object[] Those of a name, in a place at any depth
---@field build_wall fun(self, at: Point|integer[])
---@field remove_wall fun(self, at: Point|integer[])
---@field ground_at fun(self, at: Point|integer[]): string? Nothing for plain floor
---@field set_ground fun(self, at: Point|integer[], name?: string)
---@field hour fun(self): number
---@field is_night fun(self): boolean
---@field is_open fun(self, affordance: string): boolean
---@field set_open fun(self, affordance: string, open?: boolean) Overrides its hours
---@field apply fun(self, effect: string, holder?: any, changes?: { ticks?: integer, intensity?: number }): Effect
---@field dispel fun(self, effect: string, holder?: any)
---@field effects fun(self, holder?: any, name?: string): Effect[]
---@field delay fun(self, command: string, body?: Body, data?: any, ticks?: integer) Queues it, with a copy of the data
---@field spawn_item fun(self, name: string, at?: Point): Item?
---@field consume fun(self, item: Item)
---@field items fun(self, at?: Point): Item[] Those on the ground
---@field held fun(self, me: Body, slot?: integer): Item?
---@field reward fun(self, me: Body): Reward The last tick's
---@field episode fun(self): integer Its number, from 1
local w = {}

---The item with the lowest score, and that score. One that scores false or nil is passed over.
---@generic T
---@param list T[]
---@param score fun(item: T): number|false|nil
---@return T? item, number score
function w:least(list, score) end
