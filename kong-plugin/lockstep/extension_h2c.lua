-- Kong speaks HTTP/2 only through nginx's grpc_pass. That sends the path as the client wrote it, and not the one that
-- Kong has normalised, routed by and perhaps rewritten. So where the two differ, the request's own is replaced.
return function()
  local var = ngx.var
  local path = var.upstream_uri
  -- nginx encodes a replaced path anew, and would turn this into a slash that the router never saw.
  if path:find("%%2[Ff]") then
    return kong.response.exit(400, { message = "The path cannot have an encoded slash" })
  end
  if path .. var.is_args .. (var.args or "") ~= var.request_uri then
    local decoded = path:gsub("%%(%x%x)", function(hex)
      return string.char(tonumber(hex, 16))
    end)
    ngx.req.set_uri(decoded, false, true)
  end
end
