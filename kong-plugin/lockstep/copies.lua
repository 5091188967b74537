-- Sends copies of requests in the background. A copy that would pass one of the bounds is dropped.
local internals = require "kong.plugins.lockstep.internals"
local peers = require "kong.plugins.lockstep.peers"

-- For each worker. One slow mirror cannot take all that there is.
local MOST = { copies = 256, bytes = 32 * 2 ^ 20 }
local MOST_FOR_ONE = { copies = 64, bytes = 8 * 2 ^ 20 }
local SECONDS = 10
local SLICE_BYTES = 16384
local MOST_SLICES_READ = 64
local LOCAL_ADDRESSES = { "^127%.", "^0%.", "^169%.254%.", "^[0:]+1?$", "^fe[89ab]%x:", "^[0:]+ffff:" }

local M = {}

local total, by_upstream = { copies = 0, bytes = 0 }, {}

local function fits(used, most, bytes)
  return not used or used.copies < most.copies and used.bytes + bytes <= most.bytes
end

local function count(upstream, copies, bytes)
  local own = by_upstream[upstream] or { copies = 0, bytes = 0 }
  own.copies, own.bytes = own.copies + copies, own.bytes + bytes
  total.copies, total.bytes = total.copies + copies, total.bytes + bytes
  by_upstream[upstream] = own.copies > 0 and own or nil
end

local function endpoint_of(mirror)
  local balancer = assert(internals.balancer_for({ host = mirror.upstream }), "it has no upstream")
  local address, port, _, handle = balancer:getPeer(false, nil, tostring(math.random(2 ^ 30)))
  assert(address, port)
  if handle and handle.release then
    handle:release()
  end
  for _, pattern in ipairs(mirror.remote_only and LOCAL_ADDRESSES or {}) do
    assert(not address:gsub("[%[%]]", ""):find(pattern), "it has a loopback or link-local address")
  end
  return address, port
end

local function exchange(socket, mirror, request, deadline)
  local function in_time()
    local left = deadline - ngx.now()
    assert(left > 0.001, "timeout")
    socket:settimeout(left * 1000)
    return socket
  end
  local address, port = endpoint_of(mirror)
  local host = request.host or address .. ":" .. port
  assert(in_time():connect(address, port))
  if mirror.tls then
    peers.secure(in_time(), mirror.tls, mirror.tls.server_name or (host:gsub(":%d+$", "")))
  end
  assert(in_time():send({ request.line, "Host: ", host, "\r\n", request.headers, "\r\n" }))
  for from = 1, #request.body, SLICE_BYTES do
    assert(in_time():send(request.body:sub(from, from + SLICE_BYTES - 1)))
  end
  -- The answer is of no use, but a backend may abandon a request whose client has gone.
  for _ = 1, MOST_SLICES_READ do
    if not in_time():receiveany(SLICE_BYTES) then
      return
    end
  end
end

local function deliver(premature, mirror, request, deadline)
  if not premature then
    local socket = ngx.socket.tcp()
    local ok, err = pcall(exchange, socket, mirror, request, deadline)
    socket:close()
    if not ok then
      kong.log.info("cannot mirror a request to ", mirror.upstream, ": ", err)
    end
  end
  count(mirror.upstream, -1, -request.bytes)
end

-- `request` has its first `line`, `host`, the other `headers` as text, its `body`, and its size in `bytes`.
function M.send(mirror, request)
  local upstream, bytes = mirror.upstream, request.bytes
  if not (fits(total, MOST, bytes) and fits(by_upstream[upstream], MOST_FOR_ONE, bytes)) then
    return kong.log.info("a request is not mirrored to ", upstream, ": too many copies are under way")
  end
  if ngx.timer.at(0, deliver, mirror, request, ngx.now() + SECONDS) then
    count(upstream, 1, bytes)
  end
end

return M
