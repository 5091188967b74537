local support = require "support"

-- A matcher's expression is the prefix that it takes.
local function new_matchers()
  return {
    priorities = {},
    prefixes = {},
    add_matcher = function(self, priority, id, prefix)
      self.priorities[id], self.prefixes[id] = priority, prefix
      return true
    end,
    remove_matcher = function(self, id)
      self.priorities[id], self.prefixes[id] = nil, nil
    end,
  }
end

local function new_fields(...)
  return { fields = { ... }, get_cache_key = function(_, params) return params.uri end }
end

local function new_cache()
  local values = {}
  return { get = function(_, key) return values[key] end, set = function(_, key, value) values[key] = value end }
end

describe("remembered winners", function()
  local router, winners, searches

  local function kong_matching(self, params)
    searches = searches + (self == router and 1 or 0)
    local best, rank = nil, ""
    for id, prefix in pairs(self.router.prefixes) do
      if params.uri:sub(1, #prefix) == prefix and self.router.priorities[id] .. id > rank then
        best, rank = id, self.router.priorities[id] .. id
      end
    end
    self.context.get_result = support.returning(best)
    return best and { route = self.routes[best] }
  end

  before_each(function()
    support.globals()
    winners = support.load("winners", {
      ["resty.lrucache"] = { new = new_cache },
      internals = { new_matchers = new_matchers },
    })
    router = { router = new_matchers(), routes = {}, context = {}, fields = new_fields("path") }
    router.cache = { capacity = support.returning(10) }
    winners.start(setmetatable(router, { __index = { matching = kong_matching } }))
    searches = 0
  end)

  -- Without a prefix, it removes the matcher.
  local function put(id, prefix, priority, field)
    local added = { prefix and { id = id, expression = prefix, priority = priority } }
    winners.follow(router, { id }, added, function()
      router.router:remove_matcher(id)
      router.routes[id], router.fields = prefix and { id = id, preserve_host = true }, new_fields("path", field)
      return prefix and router.router:add_matcher(priority, id, prefix)
    end)
  end

  local function route_of(uri, host)
    local match = router:matching({ scheme = "http", uri = uri, host = host })
    return match and match.route, match and match.upstream_host
  end

  it("agree with a search of all matchers through random edits", function()
    math.randomseed(1)
    local paths = { "/", "/a", "/a/b", "/c" }
    for _ = 1, 2000 do
      put("r" .. math.random(5), paths[math.random(#paths + 2)], math.random(3))
      local uri = paths[math.random(#paths)]
      assert.equal((kong_matching(router, { uri = uri }) or {}).route, (route_of(uri)))
    end
  end)

  it("spare a request the search after an edit to another route", function()
    put("shop", "/shop", 1)
    route_of("/shop")
    route_of("/blog")
    put("blog", "/blog", 1)
    assert.same({ router.routes.shop, "this.test" }, { route_of("/shop", "this.test") })
    assert.equal(router.routes.blog, (route_of("/blog")))
    assert.equal(2, searches)
  end)

  it("outlast any number of edits while their requests keep coming", function()
    put("shop", "/shop", 1)
    for turn = 1, 1000 do
      assert.equal(router.routes.shop, (route_of("/shop")))
      put("other" .. turn, "/other", 1)
    end
    assert.equal(1, searches)
  end)

  it("lose to a matcher that was added any number of edits ago", function()
    for _, edits in ipairs({ 1, 300, 600 }) do
      local uri = "/" .. edits .. "/"
      route_of(uri)
      put(uri, uri, 1)
      for turn = 1, edits do
        put("other" .. turn, "/other", 1)
      end
      assert.equal(router.routes[uri], (route_of(uri)))
    end
  end)

  it("are forgotten when matchers read another field", function()
    route_of("/")
    put("shop", "/shop", 1, "method")
    route_of("/")
    assert.equal(2, searches)
  end)

  it("are not used while or after Kong loads a whole configuration", function()
    route_of("/")
    router.rebuilding, router.routes.posted = true, {}
    router.router:add_matcher(1, "posted", "/")
    assert.equal(router.routes.posted, (route_of("/")))
    router.rebuilding, router.fields = false, new_fields("path")
    assert.equal(router.routes.posted, (route_of("/")))
    put("shop", "/shop", 1)
    assert.equal(router.routes.posted, (route_of("/")))
  end)
end)
