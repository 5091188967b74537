-- Asks clients for a certificate where the server name that Kong picks has the tag lockstep-asks-on:PORT, or :any.
-- extension_client_check judges the answer. Nothing here runs in a handshake until some server name has such a tag.
local ffi = require "ffi"
local internals = require "kong.plugins.lockstep.internals"
local pace = require "kong.plugins.lockstep.pace"

ffi.cdef [[
  int lockstep_set_session_context(void *ssl, const char *id, unsigned length) asm("SSL_set_session_id_context");
]]

local TAG = "lockstep-asks-on:"
local SESSION_CONTEXT = "lockstep"

local M = {}

local function tags_of(sni)
  return type(sni.tags) == "table" and sni.tags or {}
end

local function asks_anywhere(sni)
  for _, tag in ipairs(tags_of(sni)) do
    if tag:sub(1, #TAG) == TAG then
      return true
    end
  end
  return false
end

-- In the order in which Kong looks for a certificate.
local function entity_for(name)
  local wider, by_suffix = internals.wider_names(name or "*")
  for _, candidate in ipairs({ name or false, wider or false, by_suffix or false, "*" }) do
    local sni = candidate and kong.db.snis:select_by_name(candidate)
    if sni then
      return sni
    end
  end
  return {}
end

local function asks(name, port)
  for _, tag in ipairs(tags_of(entity_for(name))) do
    if tag == TAG .. "any" or tag == TAG .. port then
      return true
    end
  end
  return false
end

local is_installed = false

local function install()
  if is_installed or ngx.config.subsystem ~= "http" then
    return
  end
  is_installed = true
  local phases, ssl, hello = require "kong", require "ngx.ssl", require "ngx.ssl.clienthello"
  local on_hello, on_certificate = phases.ssl_client_hello, phases.ssl_certificate

  -- A client that resumed a session from another port, or from before, would never be asked.
  function phases.ssl_client_hello()
    on_hello()
    if asks(hello.get_client_hello_server_name(), ssl.server_port()) then
      ffi.C.lockstep_set_session_context(assert(internals.request_ssl()), SESSION_CONTEXT, #SESSION_CONTEXT)
    end
  end

  -- A session does not keep the client's intermediate certificates, so none is made.
  function phases.ssl_certificate()
    on_certificate()
    if asks(ssl.server_name(), ssl.server_port()) then
      assert(ssl.verify_client())
      assert(internals.disable_sessions())
    end
  end
end

local function install_if_used()
  if is_installed or ngx.config.subsystem ~= "http" then
    return
  end
  for sni in kong.db.snis:each() do
    if sni and asks_anywhere(sni) then
      return install()
    elseif ngx.get_phase() ~= "init_worker" then
      pace()
    end
  end
end

function M.note(changes)
  for _, change in ipairs(changes) do
    if change.section == "snis" and change.new and asks_anywhere(change.new) then
      return true
    end
  end
  return false
end

-- To install early does no harm, so there is nothing to switch.
function M.prepare(is_used, afresh)
  if is_used then
    install()
  elseif afresh then
    install_if_used()
  end
  return function() end
end

-- For what does not come by delta: the store as the worker finds it, and whole posts.
function M.start()
  install_if_used()
  kong.worker_events.register(install_if_used, "declarative", "reconfigure")
end

return M
