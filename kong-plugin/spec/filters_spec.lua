local support = require "support"

-- Runs a filter on a request. Returns what it did: `status`, `path`, and the `headers` that it set.
local function run(name, args, request)
  local did = { headers = {} }
  local function set_header(header, value)
    did.headers[header] = value
  end
  support.globals({
    ngx = { var = request.var or {}, ctx = request.ctx or {}, req = { get_headers = support.returning(request) } },
    kong = {
      ctx = { plugin = {}, shared = {} },
      client = { get_consumer = support.returning(request.consumer) },
      request = {
        get_header = function(header) return request[header] end,
        get_method = support.returning(request.method or "GET"),
        get_scheme = support.returning("http"),
        get_host = support.returning("shop.test"),
        get_path = support.returning(request.path),
        get_raw_path = support.returning(request.path),
        get_raw_query = support.returning(request.query or ""),
      },
      service = {
        request = {
          set_path = function(path) did.path, ngx.var.upstream_uri = path, path end,
          set_raw_query = function(query) did.query = query end,
          set_header = set_header,
          clear_header = set_header,
        },
      },
      response = {
        set_header = set_header,
        add_header = set_header,
        clear_header = set_header,
        exit = function(status, _, headers)
          did.status, did.headers = status, headers or did.headers
        end,
      },
    },
  })
  support.load("filter_" .. name)(args)
  return did
end

describe("the filter", function()
  it("consumer_check goes by the first namespace tag alone", function()
    local function status(...)
      return run("consumer_check", { admitted = { ["k8s-namespace:shop"] = true } }, { consumer = { tags = { ... } } })
        .status
    end
    assert.is_nil(status("k8s-name:alice", "k8s-namespace:shop"))
    assert.equal(403, status("k8s-namespace:blog", "k8s-namespace:shop"))
  end)

  it("address_check goes by the last address that was tried", function()
    local function status(tried)
      return run("address_check", {}, { var = { upstream_addr = tried } }).status
    end
    for _, tried in ipairs({ "127.0.0.1:80", "[::1]:80", "[fe80::1]:80", "192.0.2.1:80, 169.254.0.1:80" }) do
      assert.equal(500, status(tried))
    end
    assert.is_nil(status("127.0.0.1:80, 192.0.2.127:80"))
  end)

  it("port_check goes by the port that was connected to", function()
    assert.equal(404, run("port_check", { refused = { 8000 } }, { var = { server_port = "8000" } }).status)
    assert.is_nil(run("port_check", { refused = { 8000 } }, { var = { server_port = "8443" } }).status)
  end)

  it("prefix tells the backend what it took off, unless a trusted proxy has", function()
    for given, told in pairs({ [""] = "/old/", ["/outer"] = "/outer" }) do
      local var = { upstream_x_forwarded_prefix = given }
      run("prefix", { length = 4, told = 5, replacement = "" }, { path = "/old/a", var = var })
      assert.equal(told, var.upstream_x_forwarded_prefix)
    end
  end)

  it("prefix escapes what Kong has decoded", function()
    assert.equal("/new/a%20b%2F", run("prefix", { length = 4, told = 5, replacement = "/new" },
      { path = "/old/a b%2F" }).path)
    assert.equal("/", run("prefix", { length = 4, told = 5, replacement = "" }, { path = "/old" }).path)
  end)

  it("prefix puts a slash before the rest of a segment, if asked", function()
    local args = { length = 4, told = 4, replacement = "/new", slash = true }
    for path, sent in pairs({ ["/older"] = "/new/er", ["/old/er"] = "/new/er", ["/old"] = "/new" }) do
      assert.equal(sent, run("prefix", args, { path = path }).path)
    end
    assert.equal("/newer", run("prefix", { length = 4, told = 4, replacement = "/new" }, { path = "/older" }).path)
  end)

  it("path leaves out a group that did not match", function()
    local request = { ctx = { router_matches = { uri_captures = { "one", false } } } }
    assert.equal("/v2/one", run("path", { pieces = { "/v2/", 1, 2 } }, request).path)
  end)

  it("path puts its query before the request's", function()
    local did = run("path", { pieces = { "/search?type=shoe" } }, { query = "size=9", ctx = { router_matches = {} } })
    assert.same({ "/search", "type=shoe&size=9" }, { did.path, did.query })
  end)

  it("redirect names the listener's port unless it is the default", function()
    local function location(ports)
      local args = { status = 302, scheme = "https", listeners = { https = ports } }
      return run("redirect", args, { path = "/a", query = "b=c" }).headers.Location
    end
    assert.equal("https://shop.test/a?b=c", location({ 8443, 443 }))
    assert.equal("https://shop.test:8443/a?b=c", location({ 8443 }))
  end)

  it("preflight answers nothing but a preflight", function()
    local request = { method = "OPTIONS", origin = "https://app.test" }
    assert.is_nil(run("preflight", {}, request).status)
    request["access-control-request-method"] = "PUT"
    assert.equal(204, run("preflight", {}, request).status)
  end)

  it("cors allows only the origins that it is given", function()
    local function allowed(origin)
      return run("cors", { origins = { "^https://app%.test$" } }, { origin = origin })
        .headers["Access-Control-Allow-Origin"]
    end
    assert.equal("https://app.test", allowed("https://app.test"))
    assert.is_nil(allowed("https://app.test.other.test"))
  end)

  it("hide_groups keeps the users' groups", function()
    local did = run("hide_groups", { pattern = "lockstep/" }, { ["x-consumer-groups"] = "lockstep/shop, a, b" })
    assert.equal("a, b", did.headers["X-Consumer-Groups"])
  end)
end)

describe("code in pre-function and post-function", function()
  local sandbox, called_with

  before_each(function()
    sandbox = { sandbox = support.returning("sandboxed") }
    support.load("filters", {
      internals = {},
      cjson = { decode = function(json) return json end },
      ["kong.tools.sandbox"] = sandbox,
      filter_respond = function(args) called_with = args end,
    }).install()
  end)

  it("calls a filter with its arguments as data", function()
    sandbox.sandbox("lockstep.respond[==[]==] os.exit() --[==[]==]")()
    assert.equal("]==] os.exit() --[==[", called_with)
  end)

  it("is left to Kong's sandbox otherwise", function()
    for _, code in ipairs({ "return 1", "x() lockstep.respond[==[{}]==]", "lockstep.respond[==[{}]==] x()" }) do
      assert.equal("sandboxed", sandbox.sandbox(code))
    end
  end)
end)
