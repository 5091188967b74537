-- Changes the request's headers in the access phase, and the response's later. With `shares`, the changes are those
-- of the backend that filter_split chose.
return function(args)
  local changes = args.shares and (args.shares[kong.ctx.plugin.share] or {}) or args
  local is_request = ngx.get_phase() == "access"
  local message = is_request and kong.service.request or kong.response
  local function change(verb, name, value)
    local function changed(old)
      return verb == "add_header" and old ~= "" and old .. ", " .. value or value or ""
    end
    -- Kong sends X-Real-IP and most X-Forwarded headers from variables, and the request's own are not used.
    local variable = is_request and name:lower():gsub("^x%-forwarded%-(%l+)$", "upstream_x_forwarded_%1")
    local old = variable and variable ~= name:lower() and ngx.var[variable]
    if old then
      ngx.var[variable] = changed(old)
    elseif variable == "x-real-ip" then
      ngx.ctx.lockstep_real_ip = changed(ngx.ctx.lockstep_real_ip or ngx.var.remote_addr)
    else
      message[verb](name, value)
    end
  end
  for _, name in ipairs(changes.remove or {}) do
    change("clear_header", name)
  end
  for _, header in ipairs(changes.set or {}) do
    change("set_header", header.name, header.value)
  end
  for _, header in ipairs(changes.add or {}) do
    change("add_header", header.name, header.value)
  end
end
