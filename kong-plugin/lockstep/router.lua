-- The worker's router. A small change edits it in place, and any other replaces it.
local lrucache = require "resty.lrucache"
local internals = require "kong.plugins.lockstep.internals"
local pace = require "kong.plugins.lockstep.pace"
local winners = require "kong.plugins.lockstep.winners"

-- An edit cannot yield, so this bounds how long requests wait for one.
local MOST_ROUTES_EDITED = 500
-- Kong's own bounds for the cache of matches.
local FEWEST_CACHED, MOST_CACHED = 5000, 100000

local M = {}

-- A route's old paths decide the ids of its old matchers.
function M.note(changes)
  local noted = { old_paths = {}, services = {} }
  for _, change in ipairs(changes) do
    if change.section == "routes" then
      noted.old_paths[change.id] = change.old and change.old.paths or ngx.null
    elseif change.section == "services" and change.old and change.new then
      table.insert(noted.services, change.id)
    end
  end
  return noted
end

-- Adds the route with its service, unless Kong would leave it out of this subsystem's router.
local function add_entry(entries, route, services)
  pace()
  if not route or not internals.takes_route(route) then
    return
  end
  local service, err = internals.service_of(kong.db, route, services)
  assert(not err, err)
  if not service or service.enabled ~= false then
    entries[#entries + 1] = { route = route, service = service }
  end
end

local function can_be_edited()
  return kong.configuration.router_flavor ~= "traditional"
end

local function replacement()
  local entries, services = {}, {}
  for route, err in kong.db.routes:each(nil, internals.ANY_WORKSPACE) do
    add_entry(entries, assert(route, err), services)
  end
  local size = math.min(MOST_CACHED, FEWEST_CACHED + #entries)
  local router = assert(internals.new_router(entries, lrucache.new(size), lrucache.new(FEWEST_CACHED)))
  if can_be_edited() then
    winners.start(router)
  end
  return function()
    internals.set_router(router)
  end
end

-- Has Kong add the entries to a router that only records what it is told.
local function record(entries, live)
  local matchers = {}
  local recorder = {
    add_matcher = function(_, priority, id, expression)
      matchers[#matchers + 1] = { priority = priority, id = id, expression = expression }
      return true
    end,
    get_fields = function()
      return {}
    end,
  }
  local empty = { router = recorder, routes = {}, services = {}, updated_at = 0 }
  return matchers, assert(internals.new_router(entries, live.cache, live.cache_neg, empty))
end

local function edit(old_paths)
  local entries, services, stale = {}, {}, {}
  for id, paths in pairs(old_paths) do
    add_entry(entries, kong.db.routes:select({ id = id }, internals.ANY_WORKSPACE), services)
    stale[#stale + 1] = { route = { id = id, paths = paths } }
  end
  local removed = {}
  for index, entry in ipairs(internals.split_by_path(stale)) do
    removed[index] = entry.route.id
  end
  local live = internals.live_router()
  local matchers, recorded = record(entries, live)

  local function apply()
    for _, id in ipairs(removed) do
      live.router:remove_matcher(id)
      live.routes[id], live.services[id] = nil, nil
    end
    for _, matcher in ipairs(matchers) do
      local id = matcher.id
      assert(live.router:add_matcher(matcher.priority, id, matcher.expression))
      live.routes[id], live.services[id] = recorded.routes[id], recorded.services[id]
    end
    live.fields = internals.new_fields(live.router:get_fields())
    live.cache:flush_all()
    live.cache_neg:flush_all()
  end
  return function()
    winners.follow(live, removed, matchers, apply)
  end
end

-- A router holds each route together with its service, so an edited service changes its routes too.
local function changed_routes(noted)
  local old_paths, count = {}, 0
  for _, service in ipairs(noted.services) do
    for route, err in kong.db.routes:each_for_service({ id = service }, nil, internals.ANY_WORKSPACE) do
      old_paths[assert(route, err).id] = route.paths or ngx.null
    end
  end
  for id, paths in pairs(noted.old_paths) do
    old_paths[id] = paths
  end
  for _ in pairs(old_paths) do
    count = count + 1
  end
  return old_paths, count
end

function M.prepare(noted, afresh)
  if afresh then
    return replacement()
  end
  local old_paths, count = changed_routes(noted)
  if count == 0 then
    return function() end
  elseif count > MOST_ROUTES_EDITED or not can_be_edited() then
    return replacement()
  end
  return edit(old_paths)
end

return M
