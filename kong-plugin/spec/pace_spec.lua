local support = require "support"

describe("pace", function()
  it("has the collector run sooner until its timer fires", function()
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
    assert.equal(130, collectgarbage("setpause", 130))
    timers[1]()
    assert.equal(250, collectgarbage("setpause", usual))
  end)
end)
