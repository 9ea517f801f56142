#!lua flags=no-writes
-- Reads the next chunks of the record log.
-- Keys: the core.
-- Arguments: after, a number of records.
-- Result: a list of { last: the number of its last record, content }.
--#include parts/crawl.lua

local READ_CHARS = 262144
local READ_CHUNKS = 256

if redis.call('ZCARD', key.records) ~= ledger.chunks then return redis.error_reply('LOST state') end

local chunks, chars, after = {}, 0, args.after
while chars < READ_CHARS and #chunks < READ_CHUNKS do
  local entry = redis.call('ZRANGE', key.records, after + 1, '+inf', 'BYSCORE', 'LIMIT', 0, 1)[1]
  if not entry then break end
  local last, size, start = string.match(entry, '^(%d+)\t(%d+)\t()')
  after, chars = tonumber(last), chars + size
  chunks[#chunks + 1] = { last = after, content = string.sub(entry, start) }
end
return reply(chunks)
