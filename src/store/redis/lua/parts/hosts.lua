-- Hosts are read once, and written once by `save_hosts`. A host is
-- { queued, holders: slots by session, room: the holders leave slots for another, restUntilMs, readyAtMs?, pace? }.
--#include parts/crawl.lua

local touched_hosts = {}

local function host_of(name)
  local host = touched_hosts[name]
  if not host then
    local stored = redis.call('HGET', key.hosts, name)
    host = stored and cjson.decode(stored) or { queued = 0, holders = {}, room = false, restUntilMs = 0 }
    touched_hosts[name] = host
  end
  return host
end

local function rest(host, rest_ms)
  host.restUntilMs = math.max(host.restUntilMs, now_ms + math.ceil(rest_ms))
end

local function is_shared(host)
  return host.pace ~= nil and host.pace.shared
end

-- The slots that are held on a host, and by how many workers.
local function holdings(host)
  local slots, holders = 0, 0
  for _, held in pairs(host.holders) do slots, holders = slots + held, holders + 1 end
  return slots, holders
end

-- Even a rest of 0 puts the host behind those that wait.
local function give_up(host, session, rest_ms)
  host.holders[session] = nil
  host.room = true
  rest(host, rest_ms)
end

-- Also brings `ready` into step: the hosts that have jobs and room for another holder, by when their turn comes.
local function save_hosts()
  for name, host in pairs(touched_hosts) do
    local open = host.queued > 0 and (next(host.holders) == nil or (host.room and is_shared(host)))
    local ready_at_ms = open and math.max(host.readyAtMs or now_ms, host.restUntilMs) or nil
    if ready_at_ms ~= host.readyAtMs then
      local gained = open and redis.call('ZADD', key.ready, ready_at_ms, name) or -redis.call('ZREM', key.ready, name)
      ledger.readyHosts = ledger.readyHosts + gained
      host.readyAtMs = ready_at_ms
    end
    redis.call('HSET', key.hosts, name, cjson.encode(host))
  end
  touched_hosts = {}
end
