-- What every script on a crawl's core begins with: its ledger and its counts.
-- Each such script gets `crawl`, the crawl's id, and `version`, the highest one that its caller has seen. It raises
-- LOST if the state is another or an older one, and otherwise returns { version, result } as JSON.
--#include parts/call.lua

local ledger = cjson.decode(redis.call('HGET', key.meta, 'ledger') or '{}')
if ledger.id ~= args.crawl or ledger.version < args.version then return redis.error_reply('LOST state') end

local counts, changed_counts = {}, {}
for name, text in pairs(read_hash(key.counts)) do counts[name] = tonumber(text) end

local function count(name)
  return counts[name] or 0
end

local function add(name, amount)
  counts[name] = count(name) + amount
  changed_counts[name] = true
end

local function add_all(amounts)
  for name, amount in pairs(amounts) do add(name, amount) end
end

-- As text, because cjson keeps only 14 digits of a number.
local function count_texts(names)
  local texts = {}
  for name in pairs(names) do texts[name] = string.format('%.17g', counts[name]) end
  return texts
end

-- The next place in the queue or in a log.
local function next_arrival()
  ledger.arrival = ledger.arrival + 1
  return ledger.arrival
end

local function save_crawl()
  for name, text in pairs(count_texts(changed_counts)) do redis.call('HSET', key.counts, name, text) end
  ledger.version = ledger.version + 1
  redis.call('HSET', key.meta, 'ledger', cjson.encode(ledger))
end

local function reply(result)
  return cjson.encode({ version = ledger.version, result = result })
end
