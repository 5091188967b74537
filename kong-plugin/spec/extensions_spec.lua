local support = require "support"

describe("the check of a client's certificate", function()
  local LISTENERS = {
    { scheme = "https", hosts = { "*.shop.test" }, port = 8443, authorities = { "ours" } },
    { scheme = "https", hosts = { "*.shop.test" }, port = 9443 },
    { scheme = "http", hosts = { "open.shop.test" } },
  }

  -- `request.signer` has signed the client's certificate, if it has one.
  local function status(request, listeners)
    local answer = 200
    local function exit(code)
      answer = code
    end
    local host = request.host or "a.shop.test"
    local var = { scheme = request.scheme or "https", host = host, server_port = request.port or "8443" }
    var.connection, var.ssl_server_name = "1", request.server_name or host
    support.globals({ ngx = { var = var, exit = exit }, kong = { response = { exit = exit }, log = { info = type } } })
    support.load("extension_client_check", {
      ["resty.lrucache"] = { new = support.returning({ get = function() end, set = function() end }) },
      internals = { client_chain = support.returning(request.signer) },
      peers = {
        chain_in = tostring,
        is_trusted = function(signer, authorities) return signer == authorities[1] end,
      },
    })({ listeners = listeners or LISTENERS })
    return answer
  end

  it("goes by the port of the connection", function()
    assert.same({ 200, 444, 444 }, { status({ signer = "ours" }), status({ signer = "theirs" }), status({}) })
    assert.equal(200, status({ port = "9443" }))
  end)

  it("asks for all that it might, where a port is not known", function()
    assert.equal(444, status({ port = "7443" }))
    assert.equal(444, status({ port = "9443" }, { LISTENERS[2], { scheme = "https", authorities = { "ours" } } }))
  end)

  it("admits nobody to a listener without a CA", function()
    assert.equal(444, status({ signer = "ours" }, { { scheme = "https", authorities = {} } }))
  end)

  it("refuses a scheme or host that the route has no listener for", function()
    assert.same({ 404, 404 }, { status({ scheme = "http" }), status({ host = "shop.test", port = "9443" }) })
    assert.equal(200, status({ scheme = "http", host = "open.shop.test" }))
  end)

  it("sends a client that came by another server name to a new connection", function()
    assert.equal(421, status({ server_name = "blog.test" }))
  end)
end)

describe("the names of a certificate", function()
  local function is_named(names, wanted)
    local peers = support.load("peers", {
      ffi = { cdef = function() end },
      internals = {},
      ["resty.openssl.x509"] = {},
      ["resty.openssl.x509.chain"] = {},
    })
    return peers.is_named({ get_subject_alt_name = support.returning(names) }, wanted)
  end

  it("have wildcards of one label", function()
    assert.is_true(is_named({ DNS = "*.Shop.test" }, { hostnames = { "a.shop.test" } }))
    assert.is_true(is_named({ DNS = "a.shop.test" }, { hostnames = { "*.shop.test" } }))
    assert.is_false(is_named({ DNS = "*.shop.test" }, { hostnames = { "a.b.shop.test", "shop.test" } }))
  end)

  it("count only for their own type", function()
    assert.is_true(is_named({ URI = "spiffe://a" }, { hostnames = {}, uris = { "spiffe://a" } }))
    assert.is_false(is_named({ URI = "a.test" }, { hostnames = { "a.test" } }))
    assert.is_false(is_named(nil, { hostnames = { "a.test" } }))
  end)
end)

describe("the copies of requests", function()
  local copies, timers, connected

  before_each(function()
    timers, connected = {}, 0
    local socket = {
      settimeout = function() end,
      close = function() end,
      connect = function()
        connected = connected + 1
      end,
    }
    local function at(_, ...)
      table.insert(timers, { ... })
      return true
    end
    support.globals({
      ngx = { timer = { at = at }, socket = { tcp = support.returning(socket) } },
      kong = { log = { info = function() end } },
    })
    local balancer = { getPeer = function() return "127.0.0.1", 80 end }
    copies = support.load("copies", { internals = { balancer_for = support.returning(balancer) }, peers = {} })
  end)

  local function send(count, mirror, bytes)
    for _ = 1, count do
      copies.send(mirror, { bytes = bytes or 1 })
    end
  end

  local function run_first()
    local timer = table.remove(timers, 1)
    timer[1](false, unpack(timer, 2))
  end

  it("are bounded for each mirror and for all, and a failure frees its place", function()
    send(100, { upstream = "a" })
    assert.equal(64, #timers)
    run_first()
    send(100, { upstream = "a" })
    assert.equal(64, #timers)
    for name in ("bcde"):gmatch(".") do
      send(100, { upstream = name })
    end
    assert.equal(256, #timers)
  end)

  it("are bounded in bytes", function()
    send(100, { upstream = "a" }, 2 ^ 20)
    assert.equal(8, #timers)
  end)

  it("do not go late, or to a local address that a tenant's name leads to", function()
    send(1, { upstream = "a", remote_only = true })
    send(2, { upstream = "a" })
    run_first()
    assert.equal(0, connected)
    run_first()
    ngx.sleep(10)
    run_first()
    assert.equal(1, connected)
  end)
end)
