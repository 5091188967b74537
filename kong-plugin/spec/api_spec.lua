local support = require "support"

describe("the Admin API's routes", function()
  local routes, problem, applied, while_applying

  before_each(function()
    problem, applied, while_applying = nil, 0, function() end
    support.globals({ kong = { response = { exit = function(...) return ... end } } })
    routes = support.load("api", {
      filters = { can_run = support.returning(true) },
      internals = { check = function() end },
      workers = { problem = function() return problem end },
      delta = {
        attempt = function()
          applied = applied + 1
          while_applying()
          return 200, {}
        end,
      },
    })
  end)

  local function post(body, protocol)
    return routes["/lockstep/:protocol/delta"].POST({ params = { protocol = protocol or "1" }, json = body })
  end

  local function with(change)
    return { base = "a", hash = "b", changes = { change } }
  end

  it("take a change that puts or removes an entity", function()
    assert.equal(200, (post(with({ section = "routes", id = "r", digest = "d", entity = {} }))))
    assert.equal(200, (post(with({ section = "routes", id = "r" }))))
  end)

  it("refuse a body of another shape before they read the store", function()
    for _, body in ipairs({
      "text",
      { hash = "b", changes = {} },
      { base = "a", hash = "b", changes = {}, parts = { 1 } },
      with({ section = "routes" }),
      with({ section = "routes", id = "r", entity = {} }),
      with({ section = "routes", id = "r", digest = "d" }),
    }) do
      assert.equal(422, (post(body)))
    end
    assert.equal(0, applied)
  end)

  it("refuse another protocol", function()
    assert.same({ 501, { message = "this plugin speaks protocol 1" } }, { post(with(), "2") })
    assert.equal(0, applied)
  end)

  it("say why the node takes no deltas", function()
    problem = "a cause"
    assert.same({ 501, { message = "a cause" } }, { post(with()) })
    local about = { protocol = 1, filters = true, extensions = true, problem = "a cause" }
    assert.same({ 200, about }, { routes["/lockstep"].GET() })
    assert.equal(0, applied)
  end)

  it("do not report success for a delta during which a problem arose", function()
    while_applying = function()
      problem = "a cause"
    end
    assert.equal(501, (post(with())))
  end)
end)
