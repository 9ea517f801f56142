--#include parts/call.lua

-- Begins an empty crawl with the call's `newId`, `format` and number of `shards`.
local function begin_crawl()
  redis.call('HSET', key.meta, 'format', args.format, 'ledger', cjson.encode({
    id = args.newId,
    -- With 0, the seen set and the records are kept here with the rest.
    shards = args.shards,
    -- Rises with every change.
    version = 0,
    arrival = 0,
    -- Found jobs up to this level are considered at once.
    level = 0,
    batches = 0,
    -- How large `records`, `seen`, `ready` and each key of a shard must be.
    chunks = 0,
    seenIds = 0,
    readyHosts = 0,
    sizes = {},
    -- The time of the last sync, the total of the outages that count against no lease, and until when none ends.
    syncedAtMs = 0,
    forgivenMs = 0,
    graceUntilMs = 0,
  }))
end
