-- Called in every long loop, so that requests are served meanwhile and the worker does not grow.
local internals = require "kong.plugins.lockstep.internals"

local SLICE_SECONDS = 0.0005
-- LuaJIT collects once its heap has doubled, and seldom gives memory back. While deltas come, it collects sooner.
local BUSY_PAUSE_PERCENT, BUSY_SECONDS = 130, 1

local resumed_at = 0
local usual_pause, is_busy

-- Only after a quiet period. A collection that ended in a gap between two deltas would let the heap double.
local function relax()
  if not (is_busy and internals.timer_at(BUSY_SECONDS, relax)) then
    collectgarbage("setpause", usual_pause)
    usual_pause = nil
  end
  is_busy = false
end

return function()
  is_busy = true
  if not usual_pause and internals.timer_at(BUSY_SECONDS, relax) then
    usual_pause = collectgarbage("setpause", BUSY_PAUSE_PERCENT)
  end
  if os.clock() - resumed_at > SLICE_SECONDS then
    ngx.sleep(0)
    resumed_at = os.clock()
  end
end
