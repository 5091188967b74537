-- The worker's balancers, one for each upstream.
local constants = require "kong.constants"
local internals = require "kong.plugins.lockstep.internals"
local pace = require "kong.plugins.lockstep.pace"

-- A request that has been routed may take a while to reach its balancer, so a removed one stays for this long.
local LINGER_SECONDS = 60
local RETRY_SECONDS = 1
local RECORD_TYPES = { ipv4 = 1, ipv6 = 28 }

local M = {}

local function name_of(upstream)
  return upstream.ws_id .. ":" .. upstream.name
end

-- By the id of each upstream that changes: its old name, or false if only its targets change or it is new.
function M.note(changes)
  local old_names = {}
  for _, change in ipairs(changes) do
    if change.section == "upstreams" then
      old_names[change.id] = change.old and name_of(change.old) or false
    elseif change.section == "targets" then
      for _, target in pairs({ change.old, change.new }) do
        old_names[target.upstream.id] = old_names[target.upstream.id] or false
      end
    end
  end
  return old_names
end

local function stop_health_checks(balancer)
  if balancer then
    internals.stop_health_checks(balancer, constants.CLEAR_HEALTH_STATUS_DELAY)
  end
end

-- Even for an address, Kong caches a DNS record and schedules its renewal, years ahead. Both would outlast the pod.
local function forget_records(old, new)
  local renewals, records, kept = internals.renewals(), internals.dns_cache(), {}
  for _, target in ipairs(new and new.targets or {}) do
    kept[target.target] = true
  end
  for _, target in ipairs(old and old.targets or {}) do
    if not kept[target.target] then
      renewals:remove(internals.renewal_key(target))
      if records and RECORD_TYPES[target.nameType] then
        records:delete(target.name)
        records:delete(RECORD_TYPES[target.nameType] .. ":" .. target.name)
      end
    end
  end
end

-- Whether creating its balancer may wait for DNS, which must not hold up anyone else's change.
local function may_be_slow(upstream)
  internals.forget_targets(upstream)
  for _, target in ipairs(internals.fetch_targets(upstream)) do
    if target.nameType == "name" then
      return true
    end
  end
  return internals.being_created()[upstream.id]
end

-- Kong puts a balancer to use as it creates it. That is undone here before any request can see it.
local function create_aside(upstream)
  local name = name_of(upstream)
  local live, named = internals.get_balancer(upstream.id), internals.upstreams_by_name()[name]
  local balancer = assert(internals.create_balancer(upstream, true))
  internals.set_balancer(upstream.id, live)
  internals.upstreams_by_name()[name] = named
  return balancer
end

-- The upstream's own requests wait for this. It looks again, since the targets may change while Kong resolves them.
local function create_later(premature, id)
  local upstream = not premature and kong.db.upstreams:select({ id = id }, internals.ANY_WORKSPACE)
  if upstream and internals.fetch_targets(upstream) ~= (internals.get_balancer(id) or {}).targets then
    ngx.timer.at(internals.create_balancer(upstream, true) and 0 or RETRY_SECONDS, create_later, id)
  end
end

local function forget_name(name, id)
  local by_name = internals.upstreams_by_name()
  if name and by_name[name] and by_name[name].id == id then
    by_name[name] = nil
  end
end

local function remove(premature, removed)
  for id, old in pairs(premature and {} or removed) do
    pace()
    -- The upstream may have come back meanwhile, with another balancer.
    if internals.get_balancer(id) == old.balancer then
      internals.set_balancer(id, nil)
      internals.forget_targets({ id = id })
      forget_name(old.name, id)
      forget_records(old.balancer, nil)
    end
  end
end

function M.prepare(old_names)
  local upstreams, removed, created = {}, {}, {}
  for id, name in pairs(old_names) do
    pace()
    upstreams[id] = kong.db.upstreams:select({ id = id }, internals.ANY_WORKSPACE)
    if not upstreams[id] then
      removed[id] = { name = name, balancer = internals.get_balancer(id) }
      -- Health is kept by name, so this must come before another upstream takes the name.
      stop_health_checks(removed[id].balancer)
    end
  end
  for id, upstream in pairs(upstreams) do
    pace()
    created[id] = not may_be_slow(upstream) and create_aside(upstream) or nil
  end

  local function switch()
    for id, upstream in pairs(upstreams) do
      forget_records(internals.get_balancer(id), created[id])
      if not created[id] then
        stop_health_checks(internals.get_balancer(id))
        ngx.timer.at(0, create_later, id)
      end
      forget_name(old_names[id], id)
      internals.set_balancer(id, created[id])
      internals.upstreams_by_name()[name_of(upstream)] = upstream
    end
    if next(removed) then
      ngx.timer.at(LINGER_SECONDS, remove, removed)
    end
  end

  local function undo()
    for id, balancer in pairs(created) do
      stop_health_checks(balancer)
      forget_records(balancer, internals.get_balancer(id))
    end
  end

  return switch, undo
end

return M
