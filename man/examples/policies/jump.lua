-- Jump hashing, after Lamping and Veach: as the pool grows, a key jumps to each new server with just
-- the chance that keeps the shares even. It needs no memory, but only the last server can leave cheaply.

local function jump(key, buckets)
  local bucket, later = 0, 0
  while later < buckets do
    bucket = later
    key = key * 2862933555777941757 + 1
    later = math.floor((bucket + 1) * 2^31 / ((key >> 33) + 1))
  end
  return bucket
end

function pick(self, pool, request)
  -- If the key's server is out or full, hash again.
  for attempt = 0, 99 do
    local s = pool.first + jump(hash(request.key, attempt), pool.size)
    if pool:has_room(s) then return s, attempt == 0 and "the key's own" or "the key's own had no room" end
  end
  return pool:draw(), "hardly any had room"
end
