-- The entities that Kong reads from the store when a request first needs them: consumers, credentials, certificates.
local pace = require "kong.plugins.lockstep.pace"
local store = require "kong.plugins.lockstep.store"
local deep_copy = require("kong.tools.table").cycle_aware_deep_copy

-- Each key is announced to every worker, so past this many it is cheaper to empty the caches.
local MOST_KEYS = 100
local RECHECK_SECONDS = 1

local NOT_CACHED = { routes = true, services = true, plugins = true, targets = true }
local CREDENTIALS = {
  keyauth_credentials = true,
  basicauth_credentials = true,
  hmacauth_credentials = true,
  jwt_secrets = true,
  oauth2_credentials = true,
}

local M = {}

local function key_of(section, value, entity)
  return kong.db[section]:cache_key(value, nil, nil, nil, nil, entity.ws_id)
end

-- The keys under which authentication plugins cache an entity.
local function caller_keys(section, entity)
  if section == "consumers" then
    -- An `anonymous` consumer may be named either way.
    local username = entity.username ~= ngx.null and entity.username or entity.id
    return { key_of(section, entity.id, entity), key_of(section, username, entity) }
  end
  return { key_of(section, entity, entity) }
end

local function note_caller(earlier, change)
  for _, key in ipairs(change.new and caller_keys(change.section, change.new) or {}) do
    earlier[key] = earlier[key] or false
  end
  for _, key in ipairs(change.old and caller_keys(change.section, change.old) or {}) do
    earlier[key] = kong.db[change.section]:row_to_entity(deep_copy(change.old))
  end
end

-- The acl plugin caches all of a consumer's groups as one value.
local function note_groups(earlier, acl)
  local key = key_of("acls", acl.consumer.id, acl)
  if not earlier[key] then
    earlier[key] = {}
    for row, err in kong.db.acls:each_for_consumer(acl.consumer) do
      table.insert(earlier[key], (assert(row, err)))
    end
  end
end

-- `earlier` has, by key of kong.cache, the value before the delta, or false for none. `core` lists keys of
-- kong.core_cache, with server names first, so that none is left leading to a certificate that is gone.
function M.note(changes)
  local noted, count = { earlier = {}, core = {} }, 0
  for _, change in ipairs(changes) do
    pace()
    local section = change.section
    count = count + (NOT_CACHED[section] and 0 or 1)
    if section == "consumers" or CREDENTIALS[section] then
      note_caller(noted.earlier, change)
    elseif section == "acls" then
      for _, acl in pairs({ change.old, change.new }) do
        note_groups(noted.earlier, acl)
      end
    elseif section == "snis" then
      for _, sni in pairs({ change.old, change.new }) do
        table.insert(noted.core, 1, "snis:" .. sni.name)
      end
    elseif section == "certificates" then
      table.insert(noted.core, kong.db.certificates:cache_key(change.id))
    elseif section == "upstreams" then
      table.insert(noted.core, "balancer:upstreams")
      table.insert(noted.core, "balancer:upstreams:" .. change.id)
    elseif not NOT_CACHED[section] then
      -- Authorities and vaults are cached under keys that their entities do not tell.
      noted.everything = true
    end
  end
  noted.everything = noted.everything or count > MOST_KEYS
  return noted
end

local function drop_core(premature, noted)
  if premature then
    return
  elseif noted.everything then
    kong.core_cache:purge()
    return kong.vault.flush()
  end
  for _, key in ipairs(noted.core) do
    kong.core_cache:invalidate_local(key)
  end
end

function M.prepare(noted, afresh)
  local due = afresh and { everything = true } or noted
  return function()
    if due.everything then
      kong.cache:purge()
    else
      for key in pairs(due.earlier) do
        kong.cache:invalidate_local(key)
      end
    end
    if due.everything or #due.core > 0 then
      drop_core(false, due)
      -- A lookup that was under way may yet cache what it read before the delta.
      ngx.timer.at(RECHECK_SECONDS, drop_core, due)
    end
  end
end

-- The store changes before a worker switches, and a new credential must not meet the routes from before it. So a
-- worker that is behind is given the earlier value. `position` returns the position that the worker serves.
function M.follow(cache, position)
  local get = cache.get
  function cache.get(self, key, ...)
    local served = position()
    local value, err, level = get(self, key, ...)
    -- Level 1 is this worker's own memory, which holds nothing newer than what it serves.
    local step = level ~= 1 and served ~= store.position() and store.last_step()
    if not step or step.caches.earlier[key] == nil then
      return value, err, level
    end
    self:invalidate_local(key)
    return step.caches.earlier[key] or nil, nil, level
  end
end

return M
