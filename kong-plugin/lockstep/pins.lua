-- nginx verifies a backend against one name, and runs no Lua between the handshake and the request. So to verify other
-- names, a handshake of our own fetches the backend's certificate. If that passes, it is the only one nginx may trust.
local lrucache = require "resty.lrucache"
local stores = require "resty.openssl.x509.store"
local peers = require "kong.plugins.lockstep.peers"

-- After this long a backend is asked again, in case it has a new certificate.
local FRESH_SECONDS = 5

local M = {}

local pins = assert(lrucache.new(10000))

-- With this one nginx fails the attempt, and goes on to the next endpoint.
M.NONE = { store = assert(stores.new()) }

local function key_of(tls, peer)
  return table.concat({ tls.pool, tls.server_name, peer.ip, peer.port }, " ")
end

-- nginx insists that the name which it sends is in the certificate.
local function name_to_send(certificate, wanted)
  if peers.is_named(certificate, { hostnames = { wanted } }) then
    return wanted
  end
  local name = peers.names_of(certificate, "DNS")[1]
  return name and name:gsub("^%*", "any") or wanted
end

local function fetch(socket, tls, peer)
  socket:settimeout(peer.connect_timeout)
  assert(socket:connect(peer.ip, peer.port))
  local certificate = peers.secure(socket, tls, tls.server_name)
  local store = assert(stores.new())
  assert(store:add(certificate))
  assert(store:set_flags(peers.PARTIAL_CHAIN))
  return { store = store, name = name_to_send(certificate, tls.server_name), fresh_until = ngx.now() + FRESH_SECONDS }
end

-- What is known of the endpoint in `peer`, which is Kong's balancer data. It does not yield.
function M.get(tls, peer)
  return pins:get(key_of(tls, peer))
end

-- Returns whether the endpoint has a certificate that passes.
function M.refresh(tls, peer)
  local known = M.get(tls, peer)
  if known and ngx.now() < known.fresh_until then
    return true
  elseif known then
    -- Other requests go on meanwhile.
    known.fresh_until = ngx.now() + FRESH_SECONDS
  end
  local socket = ngx.socket.tcp()
  local ok, result = pcall(fetch, socket, tls, peer)
  socket:close()
  if ok then
    pins:set(key_of(tls, peer), result)
  else
    pins:delete(key_of(tls, peer))
    kong.log.err("cannot verify the backend at ", peer.ip, ":", peer.port, ": ", result)
  end
  return ok
end

-- Has the next request ask the endpoint again.
function M.doubt(tls, peer)
  local known = M.get(tls, peer)
  if known then
    known.fresh_until = 0
  end
end

return M
