std = "ngx_lua"
read_globals = { kong = { other_fields = true, fields = { ctx = { read_only = false, other_fields = true } } } }
max_line_length = 120
files["spec"] = { std = "+busted", globals = { "kong", "ngx" } }
