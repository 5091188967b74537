-- Judges the certificates of clients and backends, where nginx cannot.
local ffi = require "ffi"
local chains = require "resty.openssl.x509.chain"
local x509 = require "resty.openssl.x509"
local internals = require "kong.plugins.lockstep.internals"

ffi.cdef [[ OPENSSL_STACK *lockstep_peer_chain(const void *ssl) asm("SSL_get_peer_cert_chain"); ]]

local M = {}

-- OpenSSL's flag that makes any certificate in a store a trust anchor, and not only a root.
M.PARTIAL_CHAIN = 0x80000

function M.chain_in(pem)
  local chain = assert(chains.new())
  for block in pem:gmatch("%-%-%-%-%-BEGIN.-END CERTIFICATE%-%-%-%-%-") do
    assert(chain:add(assert(x509.new(block, "PEM"))))
  end
  return chain
end

-- Whether one of `authorities` vouches for the first of `chain`. `purpose` is "ssl_client" or "ssl_server".
function M.is_trusted(chain, authorities, purpose)
  local store, err = internals.authority_store(authorities)
  if not store then
    return nil, err
  end
  return store:verify(chain[1], chain, false, nil, purpose, M.PARTIAL_CHAIN)
end

-- A wildcard stands for one label.
local function covers(pattern, name)
  return pattern == name or pattern == name:gsub("^[^.]+", "*")
end

-- The certificate's subject alternative names of one type.
function M.names_of(certificate, wanted)
  local names = {}
  for kind, name in pairs(certificate:get_subject_alt_name() or {}) do
    if kind == wanted then
      names[#names + 1] = kind == "DNS" and name:lower() or name
    end
  end
  return names
end

-- Whether it has any of the `hostnames` or `uris`.
function M.is_named(certificate, wanted)
  for _, name in ipairs(M.names_of(certificate, "DNS")) do
    for _, hostname in ipairs(wanted.hostnames) do
      if covers(name, hostname) or covers(hostname, name) then
        return true
      end
    end
  end
  for _, name in ipairs(M.names_of(certificate, "URI")) do
    for _, uri in ipairs(wanted.uris or {}) do
      if name == uri then
        return true
      end
    end
  end
  return false
end

-- Starts TLS on a socket to a backend. With `tls.authorities` it returns the backend's certificate, once verified.
function M.secure(socket, tls, server_name)
  if tls.certificate then
    local pair = assert(internals.key_pair({ id = tls.certificate }))
    assert(socket:setclientcert(pair.cert, pair.key))
  end
  assert(socket:sslhandshake(false, server_name, tls.verify and not tls.authorities))
  if not tls.authorities then
    return nil
  end
  local presented = ffi.C.lockstep_peer_chain(assert(internals.socket_ssl(socket)))
  assert(presented ~= nil, "the backend has no certificate")
  local chain = assert(chains.dup(presented))
  assert(M.is_trusted(chain, tls.authorities, "ssl_server"))
  assert(M.is_named(chain[1], tls.names or { hostnames = { server_name } }), "the certificate has other names")
  return chain[1]
end

return M
