-- Loads one module of the plugin against stand-ins. test/kong-plugin runs the whole plugin in a real Kong.
local PREFIX = "kong.plugins.lockstep."

local M = { null = setmetatable({}, { __name = "null" }) }

function M.copy(original)
  local copy = {}
  for key, value in pairs(original) do
    copy[key] = value
  end
  return copy
end

-- Sleeping moves the clock, and nothing else does.
local function fake_ngx()
  local now = 0
  return {
    null = M.null,
    config = { subsystem = "http" },
    update_time = function() end,
    now = function()
      return now
    end,
    sleep = function(seconds)
      now = now + seconds
    end,
  }
end

-- Gives each test a new `ngx` and `kong`, with these fields.
function M.globals(fields)
  _G.ngx, _G.kong = fake_ngx(), { log = { err = function() end } }
  for global, added in pairs(fields or {}) do
    for name, value in pairs(added) do
      _G[global][name] = value
    end
  end
end

-- `modules` has what the module requires, with the plugin's own modules by their short names.
function M.load(name, modules)
  local function fake_require(wanted)
    local short = wanted:sub(1, #PREFIX) == PREFIX and wanted:sub(#PREFIX + 1) or wanted
    return short == "pace" and function() end or assert((modules or {})[short], "no module " .. wanted)
  end
  local environment = setmetatable({ require = fake_require }, { __index = _G })
  return setfenv(assert(loadfile("lockstep/" .. name .. ".lua")), environment)()
end

function M.returning(value)
  return function()
    return value
  end
end

return M
