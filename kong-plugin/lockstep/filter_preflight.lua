-- A preflight has no credentials, so it is answered before the guards run. filter_cors adds the headers.
return function()
  local get = kong.request.get_header
  if kong.request.get_method() == "OPTIONS" and get("origin") and get("access-control-request-method") then
    return kong.response.exit(204)
  end
end
