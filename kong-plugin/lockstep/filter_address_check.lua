-- Refuses a backend at a loopback or link-local address: by its `names` before the request, and by the address that
-- was used after it, since the balancer may resolve a name again.
return function(args)
  local addresses = { not args.names and (ngx.var.upstream_addr or ""):match("([%x.:]+)%]?:%d+$") or nil }
  for _, name in ipairs(args.names or {}) do
    for _, record in ipairs(kong.dns.resolve(name) or {}) do
      addresses[#addresses + 1] = record.address
    end
  end
  for _, address in ipairs(addresses) do
    for _, pattern in ipairs({ "^127%.", "^0%.", "^169%.254%.", "^[0:]+1?$", "^fe[89ab]%x:", "^[0:]+ffff:" }) do
      if address:find(pattern) then
        return kong.response.exit(500, { message = "The backend has a loopback or link-local address" })
      end
    end
  end
end
