-- Kong verifies a backend only when it connects, and pools connections by address, Host and the id of the service's
-- client certificate. It has set up TLS before plugins run, so from then on that id only names the pool.
return function(args)
  -- For a response that a plugin buffers, Kong sets up TLS again, and with an unknown id would skip the verification.
  if ngx.ctx.buffered_proxying then
    return args.shared and kong.response.exit(500, { message = "The backend cannot be verified" })
  end
  -- The service's own table is shared by all requests.
  local service = {}
  for field, value in pairs(ngx.ctx.service) do
    service[field] = value
  end
  service.client_certificate = { id = args.name }
  ngx.ctx.service = service
end
