-- A step is what a worker needs in order to follow one delta. Each piece of a worker's state notes its share before
-- the delta is stored. The worker then prepares every piece, which may yield, and switches them all, which may not.
local store = require "kong.plugins.lockstep.store"
local uuid = require("kong.tools.uuid").uuid

local PIECES = {
  caches = require "kong.plugins.lockstep.caches",
  handshakes = require "kong.plugins.lockstep.handshakes",
  router = require "kong.plugins.lockstep.router",
  plugins = require "kong.plugins.lockstep.plugins",
  balancers = require "kong.plugins.lockstep.balancers",
}
-- Balancers are last, as only they have something to undo.
local ORDER = { "caches", "handshakes", "router", "plugins", "balancers" }

local M = {}

-- What came by a whole post may be anything that Kong accepts, such as one plugin twice, so it is not edited in place.
local function follows_a_post(changes)
  for _, change in ipairs(changes) do
    if change.old and not store.digest(change.section, change.id) then
      return true
    end
  end
  return not store.last_step()
end

-- A worker that serves `from` can edit in place. It is false if every worker must rebuild.
function M.of(changes, position)
  local step = { from = not follows_a_post(changes) and position, to = uuid() }
  for name, piece in pairs(PIECES) do
    step[name] = piece.note(changes)
  end
  return step
end

-- Returns false, with nothing switched, if a whole configuration was posted meanwhile. With `afresh`, the router and
-- the plugins are built from the store alone.
function M.take(step, afresh)
  local switches, undo = {}, nil
  for index, name in ipairs(ORDER) do
    switches[index], undo = PIECES[name].prepare(step[name], afresh)
  end
  if store.position() ~= step.to then
    undo()
    return false
  end
  for _, switch in ipairs(switches) do
    switch()
  end
  return true
end

return M
