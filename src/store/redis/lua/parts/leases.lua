-- A lease is { worker, seq, seenAtMs, forgivenMs, spare: the room that its last call left unfilled, alone? }, under
-- its session. What is large, and what other workers seldom read, is in `sessions`: its hosts, report and last reply.
--#include parts/queue.lua

local CRASHES_TO_RUN_ALONE = 2
-- Workers call more often than this, so a longer silence of them all is taken to be Redis's own.
local OUTAGE_MS = 250
-- The time that workers need to find that Redis is back.
local RETURN_MS = 1000

local function read_leases()
  local leases = read_hash(key.leases)
  for session, stored in pairs(leases) do leases[session] = cjson.decode(stored) end
  return leases
end

local function renew(session, lease)
  lease.seenAtMs, lease.forgivenMs = now_ms, ledger.forgivenMs
  redis.call('HSET', key.leases, session, cjson.encode(lease))
end

-- Keeps an outage from counting against leases. Only a worker that called before it can tell that there was one. To a
-- newcomer the same silence may mean that the others are long gone, so it gives them just the time to return.
local function forgive_outage(own)
  local outage_ms = now_ms - ledger.syncedAtMs - OUTAGE_MS
  if outage_ms > 0 and own.seq > 0 then
    ledger.forgivenMs = ledger.forgivenMs + outage_ms
  elseif outage_ms > 0 then
    ledger.graceUntilMs = now_ms + RETURN_MS
  end
  ledger.syncedAtMs = now_ms
end

-- How much of a lease has run out: more than 1 is all of it.
local function spent(lease)
  return (now_ms - lease.seenAtMs - (ledger.forgivenMs - lease.forgivenMs)) / lease.worker.leaseMs
end

local function is_known_dead(lease, dead)
  for _, id in ipairs(dead) do
    if id == lease.worker.id then return true end
  end
  return false
end

local function hosts_of(session)
  return cjson.decode(redis.call('HGET', key.sessions, session .. ':hosts') or '[]')
end

local function requeue_orphan(id, alone)
  local before, crashes, after = string.match(line_of(unclaim(id)), '^([^\t]*\t[^\t]*\t[^\t]*\t)(%d+)(.*)')
  if tonumber(crashes) < CRASHES_TO_RUN_ALONE or id == alone then crashes = crashes + 1 end
  -- At the back, so that a job is seldom in flight at two crashes in a row by chance.
  enqueue(before .. crashes .. after)
end

-- Ends a lease, and gives back its jobs and slots. `how` is 'left' or 'died'.
local function end_lease(session, lease, how)
  for id, claimed in pairs(read_hash(key.active)) do
    if string.sub(claimed, 1, #session + 1) == session .. ' ' then
      if how == 'left' then release(id) else requeue_orphan(id, lease.alone) end
    end
  end
  for _, name in ipairs(hosts_of(session)) do
    local host = host_of(name)
    -- Its last request may have started just now.
    give_up(host, session, host.pace and host.pace.gapMs or 0)
  end
  -- A batch may be its own, and marking another's twice does no harm.
  if how == 'died' then
    for _, batch in ipairs(redis.call('ZRANGE', key.overdue, 0, -1)) do redis.call('ZADD', key.overdue, 0, batch) end
  end
  redis.call('HDEL', key.leases, session)
  redis.call('HDEL', key.sessions, session .. ':hosts', session .. ':report', session .. ':reply')
end
