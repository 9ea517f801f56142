-- Gives out turns on hosts to the caller of `sync`. `turns` is
-- { held: the set of hosts that it holds, rivals: the unfilled room of the other sessions, grants }.
--#include parts/cookies.lua
--#include parts/queue.lua

-- A new turn gets this many jobs for each slot, so that the worker has time to ask for more.
local JOBS_A_SLOT = 2
local READY_PAGE = 64

-- The worker's slots on a host: what the others cannot use, and at least an equal share, as far as that is free.
local function share(turns, host)
  local taken, wanted, sharers = 0, 0, 1
  for rival, spare in pairs(turns.rivals) do
    local holding = host.holders[rival] or 0
    taken, wanted = taken + holding, wanted + holding + spare
    if holding + spare > 0 then sharers = sharers + 1 end
  end
  if not is_shared(host) then return taken > 0 and 0 or math.min(args.slots, args.hostSlots) end
  local fair = math.max(math.ceil(args.hostSlots / sharers), args.hostSlots - wanted)
  return math.max(0, math.min(args.slots, fair, args.hostSlots - taken))
end

-- Returns how many jobs the grant has.
local function grant(turns, name, slots, using, wanted_jobs)
  local host = host_of(name)
  -- Slots that are taken away stay counted until the worker reports that it has stopped using them.
  host.holders[args.session] = math.max(slots, using)
  local taken, holders = holdings(host)
  host.room = taken < args.hostSlots
  local wait_ms = math.max(0, host.restUntilMs - now_ms)
  local jobs = slots > 0 and wait_ms == 0 and claim(args.session, name, wanted_jobs) or {}
  turns.held[name] = true
  turns.grants[#turns.grants + 1] = {
    host = name,
    slots = slots,
    jobs = jobs,
    sole = holders == 1,
    waitMs = wait_ms,
    pace = host.pace and host.pace.data,
    cookies = read_cookies(name),
  }
  return #jobs
end

local function answer(turns, report)
  if not turns.held[report.host] then return end
  local host = host_of(report.host)
  host.pace = report.pace or host.pace
  if (report.restMs or 0) > 0 then rest(host, report.restMs) end
  if report.using > 0 then
    grant(turns, report.host, share(turns, host), report.using, report.jobs)
  else
    give_up(host, args.session, 0)
    turns.held[report.host] = nil
  end
end

-- Begins turns on the hosts that have waited longest, while the worker has room. Returns the room that is left,
-- whether a host that nobody holds found none, and when the next resting host is due.
local function offer(turns)
  local spare = args.spare
  save_hosts()
  -- Nothing writes to `ready` until the hosts are saved again.
  for first = 0, redis.call('ZCARD', key.ready) - 1, READY_PAGE do
    local page = redis.call('ZRANGE', key.ready, first, first + READY_PAGE - 1, 'WITHSCORES')
    for index = 1, #page, 2 do
      local name, at_ms = page[index], tonumber(page[index + 1])
      if allowance() == 0 then return spare, false end
      if at_ms > now_ms then return spare, false, at_ms end
      if not turns.held[name] then
        local host = host_of(name)
        if spare <= 0 and next(host.holders) == nil then return 0, true end
        local slots = spare > 0 and share(turns, host) or 0
        if slots > 0 then
          spare = math.max(0, spare - math.min(slots, grant(turns, name, slots, 0, slots * JOBS_A_SLOT)))
        end
      end
    end
  end
  return spare, false
end
