-- Refuses a request unless its connection has the client certificate that its listener asks for. The caller chooses
-- the server name and Host, so this is checked for each request, and the handshake decides nothing.
-- Each of the route's `listeners` has a `scheme`, and perhaps `hosts`, Kong's `port` and the `authorities` to satisfy.
local lrucache = require "resty.lrucache"
local internals = require "kong.plugins.lockstep.internals"
local peers = require "kong.plugins.lockstep.peers"

local REMEMBERED_SECONDS = 60
local CLOSE_CONNECTION = 444

-- By connection and authorities. An authority's id follows from its content.
local trusted = assert(lrucache.new(10000))

local function covers(patterns, host)
  for _, pattern in ipairs(patterns or {}) do
    if pattern == host or pattern:sub(1, 1) == "*" and host:sub(1 - #pattern) == pattern:sub(2) then
      return true
    end
  end
  return not patterns
end

-- All that the request may have come by. A listener is ruled out by its port only if another is known to have that one.
local function listeners_for(all, scheme, host, port)
  local fitting, on_port, is_known = {}, {}, false
  for _, listener in ipairs(all) do
    if listener.scheme == scheme and covers(listener.hosts, host) then
      fitting[#fitting + 1] = listener
      on_port[#on_port + 1] = (listener.port or port) == port and listener or nil
      is_known = is_known or listener.port == port
    end
  end
  return is_known and on_port or fitting
end

local function why_refused(authorities)
  local key = ngx.var.connection .. table.concat(authorities)
  if #authorities == 0 then
    return "the listener has no valid CA"
  elseif trusted:get(key) then
    return nil
  end
  local pem = internals.client_chain()
  if not pem then
    return "there is none", true
  end
  local ok, err = peers.is_trusted(peers.chain_in(pem), authorities, "ssl_client")
  if not ok then
    return err or "it is not trusted"
  end
  trusted:set(key, true, REMEMBERED_SECONDS)
end

return function(args)
  local var = ngx.var
  local listeners = listeners_for(args.listeners, var.scheme, var.host, tonumber(var.server_port))
  if #listeners == 0 then
    return kong.response.exit(404, { message = "no Route matched with those values" })
  end
  for _, listener in ipairs(listeners) do
    local why, is_absent
    if listener.authorities then
      why, is_absent = why_refused(listener.authorities)
    end
    -- A browser reuses a connection to another host, and on this status makes a new one.
    if is_absent and (var.ssl_server_name or var.host):lower() ~= var.host then
      return kong.response.exit(421, { message = "Misdirected request" })
    elseif why then
      kong.log.info("refused for its client certificate: ", why)
      return ngx.exit(CLOSE_CONNECTION)
    end
  end
end
