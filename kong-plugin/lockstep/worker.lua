-- Keeps this worker serving what is stored. No delta is stored until every worker serves the one before, so a worker
-- is never more than one step behind, and the store stands still while it prepares.
local concurrency = require "kong.concurrency"
local caches = require "kong.plugins.lockstep.caches"
local internals = require "kong.plugins.lockstep.internals"
local plugins = require "kong.plugins.lockstep.plugins"
local steps = require "kong.plugins.lockstep.step"
local store = require "kong.plugins.lockstep.store"
local workers = require "kong.plugins.lockstep.workers"

-- Kong holds this while it loads a whole configuration.
local RELOAD_MUTEX = { name = "reconfigure", timeout = 0, on_timeout = "return_true" }
-- An event wakes the worker. This is for an event that is lost, or that comes while the mutex is held.
local POLL_SECONDS = 0.25

local M = {}

local served
-- After Kong's own reload or a failed step, the router and the plugins cannot be edited in place.
local must_rebuild = false

local function take(step)
  local afresh = must_rebuild or step.from ~= served
  must_rebuild = false
  local ok, result = pcall(steps.take, step, afresh)
  if ok and result then
    served = step.to
    return
  end
  must_rebuild = true
  if not ok and store.position() == step.to then
    kong.log.err("cannot apply a delta: ", result)
    workers.report_problem("a worker failed to apply a delta; the gateway's log has the cause")
  end
end

local function catch_up()
  local position = store.position()
  if position == served and not must_rebuild then
    return
  end
  local step = store.last_step()
  if step then
    take(step)
  elseif must_rebuild then
    served, must_rebuild = position, false
  end
end

local function wake(premature)
  if premature or ngx.worker.exiting() then
    return
  end
  local _, err = concurrency.with_coroutine_mutex(RELOAD_MUTEX, catch_up)
  if err then
    kong.log.err("cannot follow the store: ", err)
  end
  workers.report(served)
end

-- Kong has just built this worker from the store.
function M.start()
  served = store.position()
  -- The shared caches outlive workers, which may all have ended before they took the last step.
  local step = store.last_step()
  if step then
    caches.prepare(step.caches)()
  end
  plugins.keep_for_requests()
  workers.report(served)
  caches.follow(kong.cache, function()
    return served
  end)
  workers.on_wake(function()
    internals.timer_at(0, wake)
  end)
  kong.worker_events.register(function()
    must_rebuild = true
    internals.timer_at(0, wake)
  end, "declarative", "reconfigure")
  internals.timer_every(POLL_SECONDS, wake)
end

return M
