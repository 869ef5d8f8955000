---@meta _
-- The mechanics that a world can declare in place of code. Nothing here is run.

---@alias Hook Outcome|fun(me: Body, w: World, subject: any)
---@alias Amounts table<string, number>
---@alias Hours integer[]|integer[][] A window such as `{ 9, 17 }`, or a list of them

---@class Outcome
---@field add? Amounts To meters, states and variables
---@field set? table<string, any>
---@field effect? Names Effects to apply
---@field delay? Names Commands to queue
---@field spawn? Names Items to put where the body stands
---@field consume? boolean Removes the item that the hook is about

---@class Clock
---@field day_ticks integer
---@field start_hour? number At which a run starts: 0 by default

---@class Vision
---@field range? number A share of the longest side
---@field radius? integer
---@field bodies? integer How many others an observation holds
---@field items? integer How many items on the ground it holds

---@alias Normalizing "minmax"|"log_scaled"|"cyclical"|"one_hot"|"binary"|"rank_scaled"

---@class Normalization
---@field type Normalizing
---@field min? number
---@field max? number
---@field period? number
---@field options? any[]
---@field threshold? number

---@class MeterDeclaration
---@field name string
---@field initial number
---@field min? number
---@field max number
---@field unit? string
---@field kinds? Names
---@field passive? number Lost each tick
---@field recovery? number Gained each tick
---@field move? number Lost on each of the engine's moves
---@field interact? number Lost on each INTERACT
---@field lethal_min? boolean
---@field lethal_max? boolean
---@field normalize? Normalizing|Normalization

---@class CascadeDeclaration
---@field name? string
---@field source string
---@field target string
---@field threshold number
---@field strength number

---@class ModulationDeclaration
---@field name? string
---@field meter string
---@field affordances Names
---@field threshold number
---@field min_multiplier number

---@class AffordanceDeclaration
---@field name string
---@field what? string
---@field glyph? string
---@field colour? string A CSS colour
---@field enabled? boolean
---@field at? table|string|fun(w: World): table Positions, a place on the map, or "random"
---@field copies? integer
---@field hours? Hours
---@field capacity? integer How many can use one copy at a time
---@field costs? Amounts
---@field gains? Amounts
---@field on_start? Hook
---@field ticks? integer How many INTERACTs running it takes
---@field dual? boolean Instant where there is no clock
---@field costs_per_tick? Amounts
---@field gains_per_tick? Amounts
---@field on_tick? Hook
---@field on_completion? Hook
---@field on_early_exit? Hook
---@field on_failure? Hook When the body cannot pay, or finds no seat

---@class EffectDeclaration
---@field name string
---@field what? string
---@field ticks integer
---@field scope? "body"|"world"|"item"|"affordance"
---@field intensity? number Multiplies what a table hook adds
---@field reapply? "renew"|"stack"|"merge"|"replace"
---@field observable? boolean
---@field on_spawn? Hook
---@field on_tick? Hook
---@field on_despawn? Hook
---@field on_interrupt? Hook On a merge, a replacement and `w:dispel`

---@class DelayedDeclaration
---@field name string
---@field ticks integer
---@field run Hook

---@class ItemDeclaration
---@field name string
---@field what? string
---@field glyph? string
---@field colour? string A CSS colour
---@field tags? Names
---@field ticks? integer How long it lasts
---@field cooldown? integer Ticks after one goes before another can spawn
---@field shared? boolean It stays on the ground when picked up
---@field on_pickup? Hook
---@field on_use? Hook
---@field on_drop? Hook
---@field on_ground? table<string, Hook> Verbs for a body that stands on one
---@field in_hand? table<string, Hook> Verbs for a body that holds one
---@field appear? Appearance|Appearance[]

---@class Appearance
---@field count? integer
---@field every? integer
---@field rate? number A Poisson rate a tick
---@field gap? { mean: number, deviation: number }
---@field at? table|fun(w: World): Point
---@field spacing? integer
---@field hours? Hours
---@field when? fun(w: World): any
---@field max_total? integer

---@class InventoryDeclaration
---@field slots? integer For each body
---@field most? integer In the world

---@class VariableDeclaration
---@field name string
---@field initial? any
---@field type? "number"|"boolean"|"text"|"body"|"list"|"vector"
---@field shape? integer[] Of a vector
---@field scope? "body"|"world"|"pair"|"item"|"affordance"|"zone"|"group"|"message"
---@field extent? integer How many zones, groups or messages
---@field lifetime? "tick"|"episode"|"persistent"
---@field derive? fun(me: Body, w: World, last: any): any For the world's, it takes `(w, last)`
---@field readable_by? Names "engine", and "agent" for habits and views
---@field writable_by? Names
---@field exposed_to? Names "agent" puts it in prompts and observations
---@field normalize? Normalizing|Normalization

---@class Write
---@field target string A variable, meter or state
---@field value? any Or a function `(me, w, step_or_other)`
---@field of? any The owner, if not the body itself
---@field when? fun(me: Body, w: World, subject: any): any
---@field combine? "set"|"add"|"multiply"|"min"|"max"|"claim"|"join"|"append"
---@field min? number
---@field max? number
---@field phase? integer
---@field priority? integer

---@class TransitionDeclaration: Write
---@field name string
---@field kinds? Names

---@class RewardDeclaration
---@field kinds? Names
---@field modifiers? table<string, Modifier>
---@field extrinsic? Extrinsic|fun(me: Body, w: World): number
---@field intrinsic? Intrinsic
---@field shaping? Shaping[]
---@field normalize? boolean Divides by the running deviation
---@field clip? number[]

---@class Modifier
---@field of string
---@field ranges ModifierRange[]

---@class ModifierRange
---@field min number
---@field max number
---@field multiplier number

---@class Extrinsic
---@field form? "sum"|"polynomial"|"threshold"|"min"|"product"
---@field base? number
---@field terms? Term[]
---@field modifiers? Names

---@class Term
---@field of string A meter, state or variable
---@field scale? number
---@field center? number
---@field power? number
---@field at? number

---@class Intrinsic
---@field weight number
---@field novelty? "count"|"trainer"|fun(me: Body, w: World): number
---@field modifiers? Names

---@class Shaping
---@field type "approach"|"completion"|"timing"|"at_least"|"above"|"balance"|"streak"|"diversity"|"value"
---@field weight number
---@field name? string
---@field to? string
---@field max_distance? number
---@field pays? "progress"|"nearness"
---@field metric? "euclidean"|"manhattan"|"chebyshev"
---@field affordance? string
---@field latched? boolean
---@field hours? Hours
---@field levels? Amounts
---@field of? Names|fun(me: Body, w: World): number
---@field within? number
---@field times? integer
---@field count? integer

---@class EpisodeDeclaration
---@field kinds? Names
---@field ticks? integer When the living retire
---@field bonus? number What they are paid for it
---@field count? integer How many episodes a run has

---@class StartsDeclaration
---@field share? number Of the episodes, from 0 to 1
---@field kinds? Names
---@field meters? table<string, number[]> The lowest and highest first value of each
---@field run? fun(me: Body, w: World)

---@class BrainDeclaration
---@field type? "feedforward"|"dueling"|"token_set"|"recurrent"
---@field layers? integer[]
---@field activation? "relu"|"gelu"|"swish"|"tanh"|"elu"
---@field dropout? number
---@field layer_norm? boolean
---@field embedding? integer
---@field pool? "mean"|"attention"
---@field heads? integer
---@field memory? integer

---@class TrainingDeclaration
---@field algorithm? "ppo"|"dqn"|table
---@field steps? integer
---@field lanes? integer
---@field discount? number
---@field optimizer? "adam"|"adamw"|"sgd"|"rmsprop"|table
---@field schedule? "constant"|"step_decay"|"cosine"|"exponential"|table
---@field max_gradient_norm? number
---@field novelty? table|boolean
---@field curriculum? "static"|"adversarial"|table
---@field evaluation? table
---@field checkpoints? table
