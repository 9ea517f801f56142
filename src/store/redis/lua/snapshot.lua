#!lua flags=no-writes
-- Reads how the crawl stands.
-- Keys: the core.
-- Arguments: none.
-- Result: { info: JSON by name, counts, finished, workers, whole, sizes, batches: how many there have been,
--   unsettled: whether one waits, arrival }.
--#include parts/leases.lua

local workers = {}
for session, lease in pairs(read_leases()) do
  lease.worker.silentMs = now_ms - lease.seenAtMs
  lease.worker.report = redis.call('HGET', key.sessions, session .. ':report') or ''
  workers[#workers + 1] = lease.worker
end
return reply({
  info = read_hash(key.info),
  counts = count_texts(counts),
  finished = is_finished(),
  workers = workers,
  whole = is_whole(),
  sizes = ledger.sizes,
  batches = ledger.batches,
  unsettled = has_batches(),
  arrival = ledger.arrival,
})
