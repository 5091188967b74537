local support = require "support"

describe("pace", function()
  -- Works for so many periods, and then rests. Returns what the collector was told while it worked, and after.
  local function burst(periods)
    local told, steps, timer = {}, 0, nil
    local function at(_, task)
      assert.is_nil(timer)
      timer = task
      return true
    end
    local function fire()
      local task = timer
      timer = nil
      task(false)
    end
    local function collector(order, value)
      table.insert(told, value or order)
      steps = steps + (order == "step" and 1 or 0)
      return order == "setpause" and 250 or steps == 2
    end
    support.globals({ ngx = { sleep = function() end } })
    local pace = support.load("pace", { internals = { timer_at = at } })
    local real = stub(_G, "collectgarbage", collector)
    for _ = 1, periods do
      pace()
      pace()
      fire()
    end
    local during = told
    told = {}
    fire()
    real:revert()
    assert.is_nil(timer)
    return { during, told }
  end

  it("has the collector run sooner until a period passes without work", function()
    assert.same({ { 130 }, { 250 } }, burst(3))
  end)

  it("finishes the collection under way after a long burst", function()
    assert.same({ { 130 }, { "step", "step", 250 } }, burst(10))
  end)
end)
