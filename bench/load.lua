-- Arguments: the measure, a bearer token, and a file of the ids that the token's user owns.
-- Prints how many replies were not what the request should give.
local measure, headers, ids, sent = nil, nil, {}, 0
local threads = {}
wrong = 0

local expected = {
  list = { 200, '"next":"' },
  get = { 200, '"_can":' },
  create = { 201, '"title":"Printer jams ' },
  update = { 200, '"title":"Screen flickers ' },
}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  measure = args[1]
  headers = { Authorization = "Bearer " .. args[2], ["Content-Type"] = "application/json" }
  for id in io.lines(args[3]) do table.insert(ids, id) end
  sent = os.time() * 1000
end

function request()
  sent = sent + 1
  local all = "/api/records/ticket"
  local one = all .. "/" .. ids[sent % #ids + 1]
  if measure == "list" then return wrk.format("GET", all, headers) end
  if measure == "get" then return wrk.format("GET", one, headers) end
  if measure == "update" then
    return wrk.format("PATCH", one, headers, '{"title":"Screen flickers ' .. sent .. '"}')
  end
  local body = '"body":"It stops after the second page and shows a paper error.","priority":"Normal"'
  return wrk.format("POST", all, headers, '{"title":"Printer jams ' .. sent .. '",' .. body .. "}")
end

function response(status, _, body)
  local want = expected[measure]
  if status ~= want[1] or not body:find(want[2], 1, true) then wrong = wrong + 1 end
end

function done(summary)
  local errors = summary.errors
  local bad = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do bad = bad + thread:get("wrong") end
  print(string.format('{"perSecond":%f,"wrong":%d}', summary.requests / summary.duration * 1e6, bad))
end
