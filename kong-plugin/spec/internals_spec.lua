local support = require "support"

describe("the check of Kong", function()
  local function check(version, settings)
    local configuration = { database = "off", role = "traditional" }
    for name, value in pairs(settings or {}) do
      configuration[name] = value
    end
    support.globals({ kong = { version = version, configuration = configuration } })
    return support.load("internals").check()
  end

  it("refuses another version, and Enterprise", function()
    assert.matches("this is 3.8.0", check("3.8.0"))
    assert.matches("this is 3.9.1.2", check("3.9.1.2"))
  end)

  it("refuses a database, hybrid mode and WebAssembly", function()
    assert.matches("DB%-less", check("3.9.3", { database = "postgres" }))
    assert.matches("hybrid", check("3.9.3", { role = "data_plane" }))
    assert.matches("wasm is on", check("3.9.3", { wasm = true }))
  end)

  it("names an internal that the build lacks", function()
    assert.matches("^this build of Kong lacks %l[%l_.]+:[%w_:]+$", check("3.9.3"))
  end)
end)
