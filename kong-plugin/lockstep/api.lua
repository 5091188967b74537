-- The plugin's routes, which exist on the Admin API alone. docs/kong-plugin.md describes the protocol.
local filters = require "kong.plugins.lockstep.filters"
local internals = require "kong.plugins.lockstep.internals"
local workers = require "kong.plugins.lockstep.workers"

local PROTOCOL = 1

if ngx.config.subsystem == "stream" then
  return { _stream = workers.answer_for_streams }
end

local function problem()
  return internals.check() or workers.problem()
end

local function is_list(value, fits)
  if type(value) ~= "table" then
    return false
  end
  for _, item in ipairs(value) do
    if not fits(item) then
      return false
    end
  end
  return true
end

local function is_text(value)
  return type(value) == "string"
end

local function is_change(change)
  return type(change) == "table"
    and is_text(change.section)
    and is_text(change.id)
    and (change.entity == nil and change.digest == nil or type(change.entity) == "table" and is_text(change.digest))
end

local function is_part(body)
  return is_text(body.name) and is_list(body.changes, is_change)
end

local function is_delta(body)
  return is_text(body.base) and is_text(body.hash) and is_list(body.changes, is_change)
    and is_list(body.parts or {}, is_text)
end

local function answer(name, is_valid, request)
  if problem() then
    return 501, { message = problem() }
  elseif request.params.protocol ~= tostring(PROTOCOL) then
    return 501, { message = "this plugin speaks protocol " .. PROTOCOL }
  elseif is_valid and not (type(request.json) == "table" and is_valid(request.json)) then
    return 422, { message = "the body does not follow protocol " .. PROTOCOL }
  end
  -- Not loaded before, as it needs modules that only some versions of Kong have.
  local delta = require "kong.plugins.lockstep.delta"
  local status, body = delta.attempt(delta[name], request.json)
  if problem() then
    return 501, { message = problem() }
  end
  return status, body
end

local function route(name, is_valid)
  return function(request)
    return kong.response.exit(answer(name, is_valid, request))
  end
end

return {
  ["/lockstep"] = {
    GET = function()
      return kong.response.exit(200, {
        protocol = PROTOCOL,
        filters = filters.can_run(),
        extensions = not internals.check(),
        problem = problem(),
      })
    end,
  },
  ["/lockstep/:protocol/inventory"] = { GET = route("inventory") },
  ["/lockstep/:protocol/part"] = { POST = route("save_part", is_part) },
  ["/lockstep/:protocol/delta"] = { POST = route("apply", is_delta) },
}
