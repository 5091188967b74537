-- Repeats a request up to `attempts` times. nginx does so for errors of the connection. For the statuses in `codes`,
-- the response must be held back until it is known, so Kong's buffered proxying is used, and run again.
local attempts = require "kong.plugins.lockstep.attempts"

local BUFFERED_PROXY = "/kong_buffered_http"
-- Kong's buffered proxying turns any other method into GET.
local METHODS = " GET HEAD PUT POST DELETE OPTIONS PATCH MKCOL COPY MOVE PROPFIND PROPPATCH LOCK UNLOCK "

local function is_listed(status, codes)
  for _, code in ipairs(codes) do
    if code == status then
      return true
    end
  end
  return false
end

local function has_time_for(retry)
  return not retry.within_ms or (ngx.now() - ngx.req.start_time()) * 1000 + retry.backoff_ms < retry.within_ms
end

local function proxy(capture, options, retry)
  local ctx = options.ctx
  local data, host = ctx.balancer_data, ngx.var.upstream_host
  while true do
    local response = capture(BUFFERED_PROXY, options)
    local left = data.retries - math.max(data.try_count, 1)
    if left < 0 or not is_listed(response.status, retry.codes) or not has_time_for(retry) then
      return response
    end
    -- Kong tells the health checks only of a request's last answer.
    if data.balancer_handle then
      data.balancer.report_http_status(data.balancer_handle, response.status)
    end
    ngx.sleep(retry.backoff_ms / 1000)
    local tried = data.try_count
    data.retries, ngx.var.upstream_host = left, host
    if not attempts.next_endpoint(ctx) then
      data.try_count, data.balancer_handle = tried, nil
      return response
    end
    if ctx.lockstep_before_attempt then
      ctx.lockstep_before_attempt()
    end
  end
end

local capture = ngx.location.capture
function ngx.location.capture(uri, options) -- luacheck: ignore 122
  local retry = uri == BUFFERED_PROXY and options.ctx.lockstep_retry
  if retry then
    return proxy(capture, options, retry)
  end
  return capture(uri, options)
end

return function(args)
  local ctx = ngx.ctx
  ctx.balancer_data.retries = args.attempts
  if args.attempts > 0 and #args.codes > 0 and METHODS:find(" " .. ngx.req.get_method() .. " ", 1, true) then
    ctx.lockstep_retry, ctx.buffered_proxying = args, true
  end
end
