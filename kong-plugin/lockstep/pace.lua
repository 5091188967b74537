-- Called in every long loop, so that requests are served meanwhile.
local SLICE_SECONDS = 0.002

local resumed_at = 0

return function()
  if os.clock() - resumed_at > SLICE_SECONDS then
    ngx.sleep(0)
    resumed_at = os.clock()
  end
end
