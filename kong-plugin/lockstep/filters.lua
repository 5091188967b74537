-- Runs Lockstep's filters, whatever untrusted_lua says. They must run both before and after the guards, and a plugin
-- has one priority, so they stay in pre-function and post-function. In place of its code, a filter there is written as
--   lockstep.NAME[==[JSON]==]
-- which calls filter_NAME.lua with that data, or extension_NAME.lua for what only this plugin can do. All other code is
-- left to Kong's sandbox.
local cjson = require "cjson"
local sandbox = require "kong.tools.sandbox"
local internals = require "kong.plugins.lockstep.internals"

local CALL = "^lockstep%.([%l%d_]+)%[==%[(.*)%]==%]$"
local EXTENSIONS = { backend_tls = true, client_check = true, h2c = true, mirror = true, retry = true }

local M = {}

function M.install()
  local compile = sandbox.sandbox
  function sandbox.sandbox(code, ...)
    local name, json = tostring(code):match(CALL)
    if not name then
      return compile(code, ...)
    end
    -- It costs every request a little, so it waits until a filter needs it.
    if json:lower():find("x-real-ip", 1, true) and not internals.check() then
      require("kong.plugins.lockstep.real_ip").install()
    end
    local module = "kong.plugins.lockstep." .. (EXTENSIONS[name] and "extension_" or "filter_") .. name
    local filter, arguments = require(module), cjson.decode(json)
    return function()
      filter(arguments)
    end
  end
end

-- Tries one that does nothing, as another version of Kong may compile its functions elsewhere.
function M.can_run()
  return (pcall(function()
    require("kong.plugins.pre-function.handler"):log({ log = { 'lockstep.headers[==[{}]==]' } })
  end))
end

return M
