-- Copies the request, as its backend will get it, to each of `mirrors` that draws it. It is the last filter to run, so
-- a request that a guard refuses never gets here.
local copies = require "kong.plugins.lockstep.copies"

local MOST_BODY_BYTES = 2 ^ 20

-- Kong sends these from variables, in place of the request's own.
local FROM_VARIABLES = {
  ["via"] = "upstream_via",
  ["x-forwarded-for"] = "upstream_x_forwarded_for",
  ["x-forwarded-proto"] = "upstream_x_forwarded_proto",
  ["x-forwarded-host"] = "upstream_x_forwarded_host",
  ["x-forwarded-port"] = "upstream_x_forwarded_port",
  ["x-forwarded-path"] = "upstream_x_forwarded_path",
  ["x-forwarded-prefix"] = "upstream_x_forwarded_prefix",
  ["x-kong-request-id"] = "kong_request_id",
}
local NOT_COPIED = "connection content-length expect host keep-alive proxy proxy-connection te trailer "
  .. "transfer-encoding upgrade x-real-ip"

-- Nothing if it is too large, or if waiting for it would hold up a request that Kong streams.
local function read_body()
  local var = ngx.var
  local length = tonumber(var.http_content_length)
  local is_open_ended = var.http_transfer_encoding or ngx.req.http_version() == 2 and ngx.req.get_method() ~= "GET"
  local is_streamed = ngx.ctx.route.request_buffering == false or var.upstream_scheme:find("^grpc")
  if length == 0 or not (length or is_open_ended) then
    return ""
  elseif is_streamed or (length or 0) > MOST_BODY_BYTES then
    return nil
  end
  ngx.req.read_body()
  local body, path = ngx.req.get_body_data(), ngx.req.get_body_file()
  if not body and path then
    local file = assert(io.open(path, "rb"))
    body = file:read(MOST_BODY_BYTES + 1)
    file:close()
  end
  return #(body or "") <= MOST_BODY_BYTES and (body or "") or nil
end

local function headers_for(body)
  local var, lines, left_out = ngx.var, {}, {}
  local function add(name, value)
    lines[#lines + 1] = name .. ": " .. value .. "\r\n"
  end
  for name in (NOT_COPIED .. " " .. (var.http_connection or "")):lower():gmatch("[^%s,]+") do
    left_out[name] = true
  end
  for name, values in pairs(ngx.req.get_headers(0)) do
    if not left_out[name] and not FROM_VARIABLES[name] then
      for _, value in ipairs(type(values) == "table" and values or { values }) do
        add(name, value)
      end
    end
  end
  for name, variable in pairs(FROM_VARIABLES) do
    if (var[variable] or "") ~= "" then
      add(name, var[variable])
    end
  end
  if ngx.ctx.lockstep_real_ip ~= "" then
    add("x-real-ip", ngx.ctx.lockstep_real_ip or var.remote_addr)
  end
  if body ~= "" or var.http_content_length then
    add("content-length", #body)
  end
  add("connection", "close")
  return table.concat(lines)
end

local function copy_of_request()
  local var = ngx.var
  local body = var.upstream_upgrade == "" and read_body()
  if not body then
    return nil
  end
  local headers = headers_for(body)
  return {
    line = ngx.req.get_method() .. " " .. var.upstream_uri .. var.is_args .. (var.args or "") .. " HTTP/1.1\r\n",
    host = var.upstream_host ~= "" and var.upstream_host or nil,
    headers = headers,
    body = body,
    bytes = #headers + #body,
  }
end

local function mirror_request(mirrors)
  local request
  for _, mirror in ipairs(mirrors) do
    if math.random(mirror.denominator) <= mirror.numerator then
      request = request or copy_of_request()
      if not request then
        return
      end
      copies.send(mirror, request)
    end
  end
end

return function(args)
  local ok, err = pcall(mirror_request, args.mirrors)
  if not ok then
    kong.log.warn("cannot mirror a request: ", err)
  end
end
