local support = require "support"

describe("a step", function()
  local log, store, steps

  local function piece(name)
    local function logger(verb)
      return function()
        table.insert(log, verb .. " " .. name)
      end
    end
    return {
      note = support.returning(name),
      prepare = function()
        logger("prepare")()
        return logger("switch"), name == "balancers" and logger("undo") or nil
      end,
    }
  end

  before_each(function()
    log = {}
    store = {
      position = support.returning("new"),
      last_step = support.returning({}),
      digest = function(_, id) return id == "from a delta" and "digest" or nil end,
    }
    steps = support.load("step", {
      store = store,
      handshakes = piece("handshakes"),
      ["kong.tools.uuid"] = { uuid = support.returning("new") },
      caches = piece("caches"),
      router = piece("router"),
      plugins = piece("plugins"),
      balancers = piece("balancers"),
    })
  end)

  local PREPARED = "prepare caches, prepare handshakes, prepare router, prepare plugins, prepare balancers, "

  it("prepares every piece before it switches any", function()
    assert.is_true(steps.take(steps.of({}, "old")))
    local switched = "switch caches, switch handshakes, switch router, switch plugins, switch balancers"
    assert.equal(PREPARED .. switched, table.concat(log, ", "))
  end)

  it("switches nothing if the store has moved on", function()
    store.position = support.returning("posted")
    assert.is_false(steps.take(steps.of({}, "old")))
    assert.equal(PREPARED .. "undo balancers", table.concat(log, ", "))
  end)

  it("edits in place only what deltas have stored", function()
    assert.equal("old", steps.of({ { id = "from a delta", old = {} }, { id = "added" } }, "old").from)
    assert.is_false(steps.of({ { id = "from a post", old = {} } }, "old").from)
    store.last_step = function() end
    assert.is_false(steps.of({}, "old").from)
  end)
end)
