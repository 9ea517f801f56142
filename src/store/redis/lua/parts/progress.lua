-- How far the crawl is.
--#include parts/crawl.lua

local max_pages = tonumber(redis.call('HGET', key.info, 'maxPages')) or math.huge

-- How many more jobs may be claimed.
local function allowance()
  return math.max(0, max_pages - count('pages') - count('active'))
end

local function has_batches()
  return redis.call('EXISTS', key.batches) == 1
end

-- False once someone has deleted a key that the crawl cannot do without.
local function is_whole()
  local queued = redis.call('ZCARD', key.queue)
  return queued + redis.call('ZCARD', key.later) == count('queued')
    and redis.call('ZCARD', key.records) == ledger.chunks
    and redis.call('SCARD', key.seen) == ledger.seenIds
    and redis.call('ZCARD', key.ready) == ledger.readyHosts
    and (queued == 0 or redis.call('EXISTS', key.hosts) == 1)
    and (count('active') == 0 or redis.call('EXISTS', key.active, key.batches) > 0)
    and (count('held') == 0 or redis.call('EXISTS', key.held, key.batches) > 0)
end

local function is_finished()
  if count('active') > 0 or has_batches() or redis.call('HEXISTS', key.info, 'seeded') == 0 then return false end
  return count('queued') + count('held') == 0 or allowance() == 0
end
