-- Lockstep's companion plugin. It changes a running DB-less Kong without a reload, and runs Lockstep's filters.
local filters = require "kong.plugins.lockstep.filters"
local internals = require "kong.plugins.lockstep.internals"
local workers = require "kong.plugins.lockstep.workers"

filters.install()
if ngx.get_phase() == "init" then
  workers.begin_generation()
end

local Lockstep = { PRIORITY = 0, VERSION = "1.0.0" }

function Lockstep.init_worker()
  local problem = internals.check()
  if problem then
    return kong.log.warn("this node takes no deltas: ", problem)
  end
  require("kong.plugins.lockstep.worker").start()
  require("kong.plugins.lockstep.handshakes").start()
end

return Lockstep
