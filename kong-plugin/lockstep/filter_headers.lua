-- Changes the request's headers in the access phase, and the response's later. With `shares`, the changes are those
-- of the backend that filter_split chose.
return function(args)
  local changes = args.shares and (args.shares[kong.ctx.plugin.share] or {}) or args
  local message = ngx.get_phase() == "access" and kong.service.request or kong.response
  for _, name in ipairs(changes.remove or {}) do
    message.clear_header(name)
  end
  for _, header in ipairs(changes.set or {}) do
    message.set_header(header.name, header.value)
  end
  for _, header in ipairs(changes.add or {}) do
    message.add_header(header.name, header.value)
  end
end
