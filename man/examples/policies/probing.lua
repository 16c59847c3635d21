-- Probing, after Google's Prequal: a balancer that sees only its own requests asks a few servers for
-- their true load, and remembers the answers for a moment. Of the servers that are not hot it takes
-- the one that should answer soonest. Unlike Prequal's, its probes answer at once, and
-- it knows only the response times that it has seen itself.

local PROBES, KEPT, LIFETIME, HOT = 3, 16, 1.0, 0.84
local answers, latency = {}, {}

local function probe(pool)
  local s = pool:draw()
  table.insert(answers, {server = s, load = pool:probe(s), time = now()})
  if #answers > KEPT then table.remove(answers, 1) end
end

function pick(self, pool, request)
  for i = #answers, 1, -1 do
    local answer = answers[i]
    if now() - answer.time > LIFETIME or not pool:has_room(answer.server) then table.remove(answers, i) end
  end
  for _ = 1, PROBES do probe(pool) end

  local loads = {}
  for i, answer in ipairs(answers) do loads[i] = answer.load end
  table.sort(loads)
  local hot_above = loads[math.ceil(HOT * #loads)]

  local best, lowest
  for i, answer in ipairs(answers) do
    local cost = (latency[answer.server] or 0) * (answer.load + 1) + answer.load * 1e-6
    if answer.load <= hot_above and (not best or cost < lowest) then best, lowest = i, cost end
  end
  local chosen = table.remove(answers, best)
  table.remove(answers, 1)
  return chosen.server, string.format("of those probed and not hot, the fastest; its load was %d", chosen.load)
end

-- A failure counts as a slow answer, or a server that fails fast would look best.
function finished(self, server, time, ok)
  time = ok and time or 5
  latency[server] = 0.8 * (latency[server] or time) + 0.2 * time
end
