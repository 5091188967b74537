-- Validates a delta, stores it, and waits until it serves. Each function returns an HTTP status and a body.
local cjson = require "cjson"
local concurrency = require "kong.concurrency"
local pace = require "kong.plugins.lockstep.pace"
local steps = require "kong.plugins.lockstep.step"
local store = require "kong.plugins.lockstep.store"
local validation = require "kong.plugins.lockstep.validation"
local workers = require "kong.plugins.lockstep.workers"

-- POST /config takes this too. It is held only for the commit, and lapses soon if its worker is killed.
local WRITE_LOCK = { name = "declarative:lock", timeout = 1, exptime = 10 }
local PATIENCE_SECONDS = 10

-- Kong makes these by itself.
local NOT_CONFIGURATION = { workspaces = true, tags = true, parameters = true, clustering_data_planes = true }

local CONFLICT = { message = "the node has another configuration than the delta is based on" }

local M = {}

local function not_stored(err)
  if tostring(err):find("MDB_MAP_FULL", 1, true) then
    return 413, { message = "the configuration does not fit in LMDB" }
  end
  error(err)
end

-- Calls one of the functions below. An error that no concurrent change explains ends the use of deltas.
function M.attempt(operation, body)
  local position = store.position()
  local ok, status, answer = pcall(operation, body)
  if ok then
    return status, answer
  elseif store.position() == position then
    kong.log.err("cannot take a delta: ", status)
    workers.report_problem("the plugin failed to take a delta; the gateway's log has the cause")
  end
  return 409, CONFLICT
end

-- By section and id, the digest that each entity was sent with, or "" if it came in a whole configuration.
function M.inventory()
  local position, hash, digests = store.position(), store.hash(), {}
  for section in pairs(kong.db.daos) do
    if not NOT_CONFIGURATION[section] then
      digests[section] = {}
      for id in store.ids(section) do
        digests[section][id] = store.digest(section, id) or ""
      end
    end
  end
  if store.position() ~= position then
    return 409, { message = "the configuration changed while it was read" }
  end
  return 200, { hash = hash, digests = digests }
end

-- Keeps some of a delta's changes for the request that names them, so that no request need be large.
function M.save_part(part)
  local ok, err = store.save_part(part.name, kong.request.get_raw_body())
  if not ok then
    return not_stored(err)
  end
  return 200, {}
end

local function changes_of(delta)
  local changes = delta.changes
  for _, name in ipairs(delta.parts or {}) do
    pace()
    local text = store.part(name)
    if not text then
      return nil
    end
    for _, change in ipairs(cjson.decode(text).changes) do
      changes[#changes + 1] = change
    end
  end
  return changes
end

local function await_serving(position)
  if workers.await(position, PATIENCE_SECONDS) then
    return 200, {}
  end
  return 202, { message = "it is stored, and not every worker serves it yet" }
end

-- Returns nothing once the transaction is committed.
local function commit(txn, position)
  local outcome, err = concurrency.with_worker_mutex(WRITE_LOCK, function()
    if store.position() ~= position then
      return "overtaken"
    end
    local ok, why = txn:commit()
    return ok and "stored", why
  end)
  if outcome == "overtaken" then
    return 409, CONFLICT
  elseif err == "timeout" then
    return 429, { message = "a whole configuration is being stored" }
  elseif not outcome then
    return not_stored(err)
  end
end

-- A delta applies only to its base, so one that is late or repeated does no harm.
function M.apply(delta)
  local position, hash = store.position(), store.hash()
  if hash == delta.hash then
    return await_serving(position)
  end
  local changes = hash == delta.base and changes_of(delta)
  if not changes then
    return 409, CONFLICT
  end

  local errors = validation.validate(changes)
  if store.position() ~= position then
    return 409, CONFLICT
  elseif #errors > 0 then
    store.drop_parts()
    return 400, { message = "the delta is refused, and nothing has changed", errors = errors }
  end

  local step = steps.of(changes, position)
  local txn = store.transaction(changes, delta.hash, step)
  if not workers.await(position, PATIENCE_SECONDS) then
    return 429, { message = "not every worker serves the last configuration yet" }
  end
  local status, body = commit(txn, position)
  if status then
    return status, body
  end
  return await_serving(step.to)
end

return M
