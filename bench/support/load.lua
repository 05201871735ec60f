-- Arguments: as `Load` in load.ts. Prints the rate, and how many replies were not what the request should give.
local measure, headers, plain, ids, sent, run = nil, nil, false, {}, 0, os.time()
local threads = {}
wrong = 0

local TICKETS = "/api/records/ticket"
local PAGE = 50
local expected = {
  list = { 200, '"owner":' },
  get = { 200, '"owner":' },
  create = { 201, '"title":"Printer jams ' },
  update = { 200, '"title":"Screen flickers ' },
  approve = { 200, '"state":"Approved"' },
  reword = { 200, '"purpose":"Trip ' },
}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  measure, plain = args[1], args[4] == "remult"
  headers = { Authorization = "Bearer " .. args[2], ["Content-Type"] = "application/json" }
  for id in io.lines(args[3]) do table.insert(ids, id) end
end

function request()
  sent = sent + 1
  local id = ids[sent % #ids + 1]
  if measure == "list" then return wrk.format("GET", TICKETS .. (plain and "?_sort=id&_order=desc" or "?sort=-id"), headers) end
  if measure == "get" then return wrk.format("GET", TICKETS .. "/" .. id, headers) end
  if measure == "approve" then
    return wrk.format("POST", "/api/records/claim/" .. id .. "/actions/approve", headers, "{}")
  end
  local number = run * 1000000 % 1e12 + sent
  if measure == "reword" then
    return wrk.format("PATCH", "/api/records/claim/" .. id, headers, string.format('{"purpose":"Trip %d"}', number))
  end
  if measure == "update" then
    local title = string.format('{"title":"Screen flickers %d"}', number)
    return wrk.format(plain and "PUT" or "PATCH", TICKETS .. "/" .. id, headers, title)
  end
  local rest = '"body":"It stops after the second page and shows a paper error.","priority":"Normal"'
  return wrk.format("POST", TICKETS, headers, string.format('{"title":"Printer jams %d",%s}', number, rest))
end

local function count(body, text)
  local found, at = 0, body:find(text, 1, true)
  while at do found, at = found + 1, body:find(text, at + 1, true) end
  return found
end

function response(status, _, body)
  local want = expected[measure]
  if status ~= want[1] or count(body, want[2]) ~= (measure == "list" and PAGE or 1) then wrong = wrong + 1 end
end

function done(summary)
  local errors = summary.errors
  local bad = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do bad = bad + thread:get("wrong") end
  print(string.format('{"perSecond":%f,"wrong":%d}', summary.requests / summary.duration * 1e6, bad))
end
