-- Sets the CORS headers of a response. `origins` are Lua patterns. A list that is `true` repeats what was asked for,
-- since browsers take "*" literally when a request has credentials.
return function(args)
  local get, response = kong.request.get_header, kong.response
  local origin, allowed = get("origin"), false
  local function set(name, value, asked)
    value = value == true and asked or value ~= true and value
    if value then
      response.set_header("Access-Control-" .. name, value)
    end
  end

  response.add_header("Vary", "Origin")
  response.clear_header("Access-Control-Allow-Origin")
  response.clear_header("Access-Control-Allow-Credentials")
  for _, pattern in ipairs(args.origins) do
    allowed = allowed or origin and origin:find(pattern)
  end
  if not allowed then
    return
  end

  local names = {}
  for name in pairs(args.exposed == true and response.get_headers() or {}) do
    names[#names + 1] = name
  end
  set("Expose-Headers", args.exposed, table.concat(names, ", "))
  set("Allow-Origin", origin)
  set("Allow-Credentials", args.credentials, "true")
  local method = kong.request.get_method() == "OPTIONS" and get("access-control-request-method")
  if method then
    set("Allow-Methods", args.methods, method)
    set("Allow-Headers", args.headers, get("access-control-request-headers"))
    set("Max-Age", args.max_age)
  end
end
