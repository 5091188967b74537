-- Keeps this worker serving what is stored. No delta is stored until every worker serves the one before, so a worker
-- is never more than one step behind, and the store stands still while it prepares.
local concurrency = require "kong.concurrency"
local caches = require "kong.plugins.lockstep.caches"
local steps = require "kong.plugins.lockstep.step"
local store = require "kong.plugins.lockstep.store"
local workers = require "kong.plugins.lockstep.workers"

-- Kong holds this while it loads a whole configuration.
local RELOAD_MUTEX = { name = "reconfigure", timeout = 0, on_timeout = "return_true" }
-- An event wakes the worker. This is for an event that is lost, or that comes while the mutex is held.
local POLL_SECONDS = 0.25

local M = {}

local served
-- A reload or a failure has left the router and the plugins in a state that no position names.
local unknown = false

local function take(step)
  local afresh = unknown or step.from ~= served
  unknown = false
  local ok, result = pcall(steps.take, step, afresh)
  if ok and result then
    served = step.to
    return
  end
  unknown = true
  if not ok and store.position() == step.to then
    kong.log.err("cannot apply a delta: ", result)
    workers.report_problem("a worker failed to apply a delta; the gateway's log has the cause")
  end
end

local function catch_up()
  local position = store.position()
  if position == served and not unknown then
    return
  end
  local step = store.last_step()
  if step then
    take(step)
  elseif unknown then
    served, unknown = position, false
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
  workers.report(served)
  caches.follow(kong.cache, function()
    return served
  end)
  workers.on_wake(function()
    ngx.timer.at(0, wake)
  end)
  kong.worker_events.register(function()
    unknown = true
    ngx.timer.at(0, wake)
  end, "declarative", "reconfigure")
  ngx.timer.every(POLL_SECONDS, wake)
end

return M
