local support = require "support"

describe("pace", function()
  it("has the collector run sooner until a period passes without work", function()
    local timers = {}
    local function at(_, task)
      table.insert(timers, task)
      return true
    end
    support.globals({ ngx = { sleep = function() end } })
    local pace = support.load("pace", { internals = { timer_at = at } })
    local usual = collectgarbage("setpause", 250)
    pace()
    pace()
    assert.equal(1, #timers)
    timers[1]()
    pace()
    timers[2]()
    assert.equal(130, collectgarbage("setpause", 130))
    timers[3]()
    assert.equal(3, #timers)
    assert.equal(250, collectgarbage("setpause", usual))
  end)
end)
