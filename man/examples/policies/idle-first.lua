-- An idle server if there is one, the one that fell idle last; otherwise any, at random.
-- It keeps a stack of the servers that it has seen fall idle, so it never scans the pool.

function start(self, pool)
  self.idle, self.listed = {}, {}
  for s in pool:open() do
    table.insert(self.idle, s)
    self.listed[s] = true
  end
end

function pick(self, pool, request)
  while #self.idle > 0 do
    local s = table.remove(self.idle)
    self.listed[s] = nil
    if pool:load(s) == 0 and pool:has_room(s) then return s, "it was idle" end
  end
  return pool:draw(), "none was idle, so it was drawn at random"
end

-- The try that ends still counts in the load here, so pick looks again.
function finished(self, server, time, ok)
  if not self.listed[server] then
    table.insert(self.idle, server)
    self.listed[server] = true
  end
end
