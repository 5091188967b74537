-- Lets a header filter change X-Real-IP. Kong's nginx template sends $remote_addr in it, which Lua may not assign. So
-- the request's copy of that variable is replaced while nginx proxies, and read afresh once the response comes.
local ffi = require "ffi"
local get_request = require("resty.core.base").get_request
local internals = require "kong.plugins.lockstep.internals"

ffi.cdef [[
  typedef struct { size_t len; const char *data; } lockstep_str_t;
  typedef struct {
    unsigned len:28, valid:1, no_cacheable:1, not_found:1, escape:1;
    const char *data;
  } lockstep_variable_t;
  uintptr_t lockstep_hash_key(const char *data, size_t len) asm("ngx_hash_key");
  lockstep_variable_t *lockstep_get_variable(void *r, lockstep_str_t *name, uintptr_t key) asm("ngx_http_get_variable");
]]

local NAME = "remote_addr"

local M = {}

local function remote_addr()
  local name = ffi.new("lockstep_str_t", #NAME, NAME)
  return ffi.C.lockstep_get_variable(get_request(), name, ffi.C.lockstep_hash_key(NAME, #NAME))
end

local is_installed = false

function M.install()
  if is_installed then
    return
  end
  is_installed = true
  local access = internals.access_phase()
  local balance = access.after
  -- Kong has hashed on the client's address by then. The context keeps the text alive, and an empty one is not sent.
  function access.after(ctx)
    balance(ctx)
    local text = ctx.lockstep_real_ip
    if text then
      local variable = remote_addr()
      variable.data, variable.len = text, #text
    end
  end

  -- One of these is the next to run, whatever becomes of the request.
  for _, phase in ipairs({ internals.header_filter_phase(), internals.log_phase() }) do
    local before = phase.before
    function phase.before(ctx)
      if ctx.lockstep_real_ip then
        remote_addr().valid = 0
      end
      return before(ctx)
    end
  end
end

return M
