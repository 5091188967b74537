-- Gives the backend's connections a `pool` of their own, a `server_name` other than Host, and other `names` to verify.
-- Kong has one variable for Host and the server name. nginx has written the request by the time that the balancer
-- runs, and reads the server name only after it, so the variable is changed there.
local clone = require "table.clone"
local attempts = require "kong.plugins.lockstep.attempts"
local internals = require "kong.plugins.lockstep.internals"
local pins = require "kong.plugins.lockstep.pins"

local function verify_endpoint(ctx, tls)
  local data = ctx.balancer_data
  while not pins.refresh(tls, data) and data.retries > 0 and attempts.next_endpoint(ctx) do
    data.retries = data.retries - 1
  end
end

local function connect(balance, ctx, tls)
  local data, service = ctx.balancer_data, ctx.service
  if tls.server_name then
    ngx.var.upstream_host, data.preserve_host = tls.server_name, true
  end
  -- Kong names a pool by address, server name and the id of the service's client certificate.
  ctx.service = clone(service)
  ctx.service.client_certificate = { id = tls.pool }
  balance()
  ctx.service = service
  if tls.names then
    -- Endpoints often have one certificate, so that of the last may do for one that has not been asked yet.
    local pin = pins.get(tls, data) or ctx.lockstep_pin or pins.NONE
    ctx.lockstep_pin = pin
    if data.try_count > 1 then
      pins.doubt(tls, data.tries[data.try_count - 1])
    end
    assert(internals.trust_for_backend(pin.store))
    ngx.var.upstream_host = pin.name or tls.server_name
  end
end

-- These cost every request a little, so they wait until some rule needs this module.
local phases, access, log = require "kong", internals.access_phase(), internals.log_phase()
local balance, pick, before_log = phases.balancer, access.after, log.before

function access.after(ctx)
  pick(ctx)
  if ctx.lockstep_tls and ctx.lockstep_tls.names then
    verify_endpoint(ctx, ctx.lockstep_tls)
  end
end

function phases.balancer()
  local ctx = ngx.ctx
  if ctx.lockstep_tls then
    return connect(balance, ctx, ctx.lockstep_tls)
  end
  return balance()
end

function log.before(ctx)
  if ctx.lockstep_pin and ngx.status == 502 then
    pins.doubt(ctx.lockstep_tls, ctx.balancer_data)
  end
  return before_log(ctx)
end

return function(args)
  local ctx = ngx.ctx
  ctx.lockstep_tls = args
  ctx.lockstep_before_attempt = args.names and function()
    verify_endpoint(ctx, args)
  end
end
