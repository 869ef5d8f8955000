---@meta _
-- Places, objects, doors, ground, and maps from the Tiled editor. Nothing here is run.

---@class Rectangle
---@field x integer
---@field y integer
---@field width integer
---@field height integer

---@alias Whereabouts string|table|Rectangle|Rectangle[]

---@class PlaceDeclaration
---@field name string
---@field what? string A note for prompts
---@field colour? string
---@field at? Whereabouts Positions, rectangles, or a name on the map: its own by default
---@field inside? string The place that it is in: by default, the smallest that covers it
---@field fill? boolean It spreads over the floor as far as walls and doors
---@field separate? boolean|string[] Each patch is a place of its own. A list names them, from the top left
---@field known? boolean If false, a body must see it or be told of it

---@class ObjectDeclaration
---@field name string
---@field what? string A note for prompts
---@field glyph? string
---@field colour? string
---@field at? Whereabouts Each patch or entry is one object
---@field inside? string Its place. With no position, each place of that name gets one
---@field state? table<string, boolean|number|string>
---@field hidden? Names Fields that no prompt shows
---@field known? boolean If false, a body must see it or be told of it

---@class DoorDeclaration
---@field name string
---@field what? string
---@field colour? string
---@field at? Whereabouts
---@field inside? string
---@field state? table<string, boolean|number|string>
---@field hidden? Names
---@field known? boolean
---@field open? boolean True by default, unless it is locked
---@field locked? boolean The verb OPEN is then refused

---@class GroundDeclaration
---@field name string
---@field cost integer How many steps it takes to walk off one of its cells
---@field at? Whereabouts
---@field glyph? string
---@field colour? string

---@class Object: Point Its state is in its other fields.
---@field name string In full

---@class TiledOptions
---@field walls? Names Layers, groups, classes and properties that stand for walls

---@class TiledTile
---@field class? string
---@field properties table<string, any>

---@class TiledObject: Point
---@field name? string
---@field class? string
---@field cells Point[]
---@field properties table<string, any>

---@class TiledLayer
---@field name string
---@field groups string[] Those that it is in, outermost first
---@field properties table<string, any> With those of its groups
---@field tiles? integer[] Row by row, with 0 for none
---@field objects? TiledObject[]

---@class TiledMap
---@field file string
---@field width integer
---@field height integer
---@field left integer With `top`, where Tiled has the cell 0,0
---@field top integer
---@field properties table<string, any>
---@field layers TiledLayer[] From the lowest up
---@field tiles table<integer, TiledTile> By number
---@field walls string[]
