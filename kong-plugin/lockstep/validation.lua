-- Judges a delta as POST /config would judge the configuration that results from it.
local internals = require "kong.plugins.lockstep.internals"
local pace = require "kong.plugins.lockstep.pace"
local store = require "kong.plugins.lockstep.store"
local deep_copy = require("kong.tools.table").cycle_aware_deep_copy

local M = {}

local CRASHED = "Kong fails with an internal error when it validates this; the gateway's log has the cause"

local function is_set(value)
  return value ~= nil and value ~= ngx.null
end

local function key_of(section, id)
  return section .. "|" .. id
end

-- Returns the entity as Kong stores it, or nil and the errors by field.
local function to_stored(schema, given, created_at)
  for name, field in schema:each_field() do
    if field.type == "foreign" and type(given[name]) == "string" then
      given[name] = { id = given[name] }
    end
  end
  given.created_at = schema.fields.created_at and created_at

  local entity, errors = schema:process_auto_fields(given, "insert")
  if not entity then
    return nil, errors
  end
  local ok
  ok, errors = schema:validate_insert(entity)
  if not ok then
    return nil, errors
  end

  entity.ws_id = kong.default_workspace
  if not schema:has_transformations(entity) then
    return entity
  end
  return internals.restore_nulls(entity, assert(schema:transform(internals.remove_nulls(deep_copy(entity)))))
end

local function check_fields(changes, refuse)
  -- The traditional router breaks ties by age, and the entities of a whole configuration are all of one age.
  local created_at = store.entity("workspaces", kong.default_workspace).created_at
  for _, change in ipairs(changes) do
    pace()
    change.old = store.entity(change.section, change.id)
    if change.entity then
      change.entity.id = change.id
      local ok, new, errors = pcall(to_stored, kong.db[change.section].schema, change.entity, created_at)
      if not ok then
        kong.log.err("validating ", change.section, " ", change.id, ": ", new)
        new, errors = nil, { ["@entity"] = CRASHED }
      end
      change.new = new
      if not new then
        refuse(change.section, change.id, errors)
      end
    end
  end
end

-- The messages leave out the value, which may be a credential.
local function check_uniqueness(change, changed, claimed, refuse)
  for name, field in kong.db[change.section].schema:each_field() do
    local value = change.entity[name]
    if field.unique and type(value) == "string" then
      local claim = key_of(change.section, name .. "|" .. value)
      local holder = store.holder(change.section, name, value)
      if claimed[claim] or (holder and not changed[key_of(change.section, holder)]) then
        refuse(change.section, change.id, { [name] = "uniqueness violation: another entity has already declared it" })
      end
      claimed[claim] = true
    end
  end
end

local function check_references(change, changed, refuse)
  for name, field in kong.db[change.section].schema:each_field() do
    local reference = change.new[name]
    if field.type == "foreign" and is_set(reference) then
      local other = changed[key_of(field.reference, reference.id)]
      if other and not other.new or not other and not store.entity(field.reference, reference.id) then
        refuse(change.section, change.id, { [name] = "invalid reference: no such entry in " .. field.reference })
      end
    end
  end
end

-- By section, the fields of other sections that can refer to it.
local function referring_fields()
  local found = {}
  for section, dao in pairs(kong.db.daos) do
    for name, field in dao.schema:each_field() do
      if field.type == "foreign" then
        found[field.reference] = found[field.reference] or {}
        table.insert(found[field.reference], { section = section, name = name })
      end
    end
  end
  return found
end

local REFERRING_FIELDS

local function check_referrers(removal, changed, refuse)
  REFERRING_FIELDS = REFERRING_FIELDS or referring_fields()
  for _, field in ipairs(REFERRING_FIELDS[removal.section] or {}) do
    for id in store.referrers(field.section, field.name, removal.id) do
      if not changed[key_of(field.section, id)] then
        refuse(field.section, id, { [field.name] = "invalid reference: no such entry in " .. removal.section })
      end
    end
  end
end

-- Gives each change its `old` and `new` entity. Returns a list of { section, id, fields }, empty if all is well.
function M.validate(changes)
  local errors, changed, claimed = {}, {}, {}
  local function refuse(section, id, fields)
    errors[#errors + 1] = { section = section, id = id, fields = fields }
  end

  for _, change in ipairs(changes) do
    local key = key_of(change.section, change.id)
    if changed[key] then
      refuse(change.section, change.id, { id = "uniqueness violation: another entity has already declared it" })
    elseif not kong.db.daos[change.section] then
      refuse(change.section, change.id, { ["@entity"] = "no loaded plugin has " .. change.section })
    end
    changed[key] = change
  end
  if #errors == 0 then
    check_fields(changes, refuse)
  end
  if #errors > 0 then
    return errors
  end

  for _, change in ipairs(changes) do
    pace()
    if change.new then
      check_uniqueness(change, changed, claimed, refuse)
      check_references(change, changed, refuse)
    else
      check_referrers(change, changed, refuse)
    end
  end
  return errors
end

return M
