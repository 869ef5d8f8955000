-- What a learner can rank at each checkpoint: moves at `step`, and things on a screen at `control`.
local controls = require("tablua.controls")
local moves = require("tablua.moves")
local schema = require("tablua.schema")

---@class agent.Subject
---@field name string
---@field head string
---@field schema string changes with the columns, so that an older fit is not used
---@field categorical integer[]
---@field columns fun(): string[]
---@field test fun(t: Tablua, ctx: table, candidates: any[]): ports.Table
---@field name_of fun(candidate: any): string

local subjects = {}

---@type table<string, agent.Subject>
local SUBJECTS = {
  step = {
    name = "step",
    head = "progress",
    schema = "t2",
    categorical = moves.CATEGORICAL,
    columns = moves.columns,
    name_of = tostring,
    test = function(_, ctx, names)
      local rows = {}
      for index, name in ipairs(names) do
        rows[index] = moves.row(ctx, name)
      end
      return { columns = moves.columns(), rows = rows }
    end,
  },
  control = {
    name = "control",
    head = "control",
    schema = "t1",
    categorical = controls.CATEGORICAL,
    columns = controls.columns,
    name_of = function(control) return schema.as_text(control.id) end,
    test = function(t, ctx, shown) return { columns = controls.columns(), rows = controls.rows(t, ctx, shown) } end,
  },
}

---@param checkpoint string
---@return agent.Subject
function subjects.named(checkpoint)
  return SUBJECTS[checkpoint]
    or error("learn: unknown checkpoint '" .. tostring(checkpoint) .. "'. Use step or control", 0)
end

return subjects
