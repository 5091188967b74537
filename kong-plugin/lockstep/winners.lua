-- Kong's router tries its matchers one by one, which takes milliseconds among thousands, and an edit must empty its
-- cache. But a request can go only to the matcher that won it before, or to one that was added since. So winners are
-- remembered across edits, and compared with a small router of the recent matchers.
local lrucache = require "resty.lrucache"
local internals = require "kong.plugins.lockstep.internals"

-- Past this many, the small router is no longer quick, and the winners are forgotten.
local MOST_RECENT = 500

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

local function matching(router, params)
  local kong_matching, memory = getmetatable(router).__index.matching, memory_of(router)
  if not memory then
    return kong_matching(router, params)
  end
  local key, host = params.scheme .. "|" .. router.fields:get_cache_key(params), params.host
  local last = memory.winners:get(key)
  -- An edited route is another table.
  if last and last.id and last.route ~= router.routes[last.id] then
    last = nil
  end

  local winner, err = search(last and memory.recent or router, params, kong_matching)
  if err then
    return nil, err
  end
  if last and last.id and not (winner.id and outranks(router.router.priorities, winner.id, last.id)) then
    winner = last
    winner.match.upstream_host = winner.match.route.preserve_host and host or nil
  end
  memory.winners:set(key, winner)
  return winner.match
end

local function field_names(router)
  return table.concat(router.fields.fields, " ")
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
    recent = setmetatable({ router = internals.new_matchers(router.router.schema) }, { __index = router }),
    added = 0,
  }
end

-- Runs `edit`, which removes the matchers with these ids from the router and adds those.
function M.follow(router, removed, added, edit)
  local memory = memory_of(router)
  router.memory = nil
  edit()
  -- A request's key is made of the fields that the matchers read.
  if not memory or memory.added + #added > MOST_RECENT or memory.field_names ~= field_names(router) then
    return M.start(router)
  end
  for _, id in ipairs(removed) do
    memory.recent.router:remove_matcher(id)
  end
  for _, matcher in ipairs(added) do
    assert(memory.recent.router:add_matcher(matcher.priority, matcher.id, matcher.expression))
  end
  memory.fields, memory.added = router.fields, memory.added + #added
  router.memory = memory
end

return M
