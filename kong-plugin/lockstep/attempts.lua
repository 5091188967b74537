-- Moves a request on to another endpoint before nginx has it, or between two runs of nginx's proxy.
local internals = require "kong.plugins.lockstep.internals"

local M = {}

-- Returns false, and leaves the endpoint as it is, if the upstream has none to offer.
function M.next_endpoint(ctx)
  local data, var = ctx.balancer_data, ngx.var
  -- Kong takes what it is given here as a first try, which may wait for DNS.
  data.try_count = 0
  if not internals.pick_endpoint(data, ctx) then
    return false
  end
  internals.set_host(data, var.upstream_scheme, var.upstream_host)
  return true
end

return M
