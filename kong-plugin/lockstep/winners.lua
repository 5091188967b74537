-- Kong's router tries its matchers one by one, which takes milliseconds among thousands, and an edit must empty its
-- cache. But a request can go only to the matcher that won it before, or to one that was added since. So winners are
-- remembered across edits, and compared with a small router of the recent matchers.
local lrucache = require "resty.lrucache"
local internals = require "kong.plugins.lockstep.internals"

-- After this many matchers a new small router is begun. The one before it is kept for the winners that are older, so
-- edits to other routes never make a frequent request search all matchers.
local MOST_RECENT = 250

local M = {}

-- A tie goes to the greater id, as in Kong's router.
local function outranks(priorities, id, other)
  return priorities[id] > priorities[other] or priorities[id] == priorities[other] and id > other
end

-- Tries all of the router's matchers. `id` is nil if none matches.
local function search(router, params, kong_matching)
  local match, err = kong_matching(router, params)
  local id = match and router.context:get_result()
  return { id = id, route = router.routes[id], match = match }, err
end

-- Kong gives a router new `fields` when it loads a whole configuration into it.
local function memory_of(router)
  local memory = router.memory
  return memory and memory.fields == router.fields and not router.rebuilding and memory
end

-- A small router with every matcher that was added since the winner was found, if there still is one.
local function rivals_of(memory, winner)
  for _, recent in ipairs(memory.recent) do
    if recent.since <= winner.checked_at then
      return recent
    end
  end
end

local function matching(router, params)
  local kong_matching, memory = getmetatable(router).__index.matching, memory_of(router)
  if not memory then
    return kong_matching(router, params)
  end
  local key, host = params.scheme .. "|" .. router.fields:get_cache_key(params), params.host
  local last = memory.winners:get(key)
  -- An edited route is another table.
  local rivals = last and last.route == router.routes[last.id] and rivals_of(memory, last)

  local winner, err = search(rivals or router, params, kong_matching)
  if err then
    return nil, err
  end
  if rivals and last.id and not (winner.id and outranks(router.router.priorities, winner.id, last.id)) then
    winner = last
    winner.match.upstream_host = winner.match.route.preserve_host and host or nil
  end
  winner.checked_at = memory.added
  memory.winners:set(key, winner)
  return winner.match
end

local function field_names(router)
  return table.concat(router.fields.fields, " ")
end

-- `since` is how many matchers had been added before it was begun.
local function new_recent(router, since)
  return setmetatable({ router = internals.new_matchers(router.router.schema), since = since }, { __index = router })
end

-- Stream routers are small, and are left as they are.
function M.start(router)
  if ngx.config.subsystem ~= "http" then
    return
  end
  router.matching = matching
  router.memory = {
    fields = router.fields,
    field_names = field_names(router),
    winners = lrucache.new(router.cache:capacity()),
    recent = { new_recent(router, 0) },
    added = 0,
  }
end

-- Runs `edit`, which removes the matchers with these ids from the router and adds those.
function M.follow(router, removed, added, edit)
  local memory = memory_of(router)
  router.memory = nil
  edit()
  -- A request's key is made of the fields that the matchers read.
  if not memory or memory.field_names ~= field_names(router) then
    return M.start(router)
  end
  for _, recent in ipairs(memory.recent) do
    for _, id in ipairs(removed) do
      recent.router:remove_matcher(id)
    end
    for _, matcher in ipairs(added) do
      assert(recent.router:add_matcher(matcher.priority, matcher.id, matcher.expression))
    end
  end
  memory.fields, memory.added = router.fields, memory.added + #added
  if memory.added - memory.recent[1].since >= MOST_RECENT then
    memory.recent = { new_recent(router, memory.added), memory.recent[1] }
  end
  router.memory = memory
end

return M
