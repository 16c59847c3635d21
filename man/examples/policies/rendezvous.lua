-- Rendezvous hashing, after Thaler and Ravishankar: each server bids for the key, and the highest
-- bid wins. When a server leaves, only its own keys move. Try KEYS after a DOWN.

function pick(self, pool, request)
  local key, best, highest = hash(request.key), nil, -1
  for s in pool:open() do
    local luck = (hash(pool:name(s), key) + 0.5) / 2^32
    local bid = -pool:weight(s) / math.log(luck)
    if bid > highest then best, highest = s, bid end
  end
  return best, "it made the highest bid for the key"
end
