-- Called in every long loop, so that requests are served meanwhile and the worker does not grow.
local internals = require "kong.plugins.lockstep.internals"

local SLICE_SECONDS = 0.0005
-- LuaJIT collects once its heap has doubled, and seldom gives memory back. While deltas come, it collects sooner.
local BUSY_PAUSE_PERCENT, BUSY_SECONDS = 130, 1
local LONG_BURST_PERIODS = 10

local resumed_at = 0
local usual_pause, is_busy, busy_periods

local function give_way()
  if os.clock() - resumed_at > SLICE_SECONDS then
    ngx.sleep(0)
    resumed_at = os.clock()
  end
end

-- Only after a quiet period. A collection that ended in a gap between two deltas would let the heap double.
local function relax(premature)
  if is_busy and internals.timer_at(BUSY_SECONDS, relax) then
    is_busy, busy_periods = false, busy_periods + 1
    return
  end
  -- So would the one under way, which counts all that a long burst has left behind as alive.
  while busy_periods >= LONG_BURST_PERIODS and not premature and not collectgarbage("step") do
    give_way()
  end
  collectgarbage("setpause", usual_pause)
  usual_pause = nil
end

return function()
  is_busy = true
  if not usual_pause and internals.timer_at(BUSY_SECONDS, relax) then
    usual_pause, busy_periods = collectgarbage("setpause", BUSY_PAUSE_PERCENT), 0
  end
  give_way()
end
