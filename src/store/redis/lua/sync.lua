#!lua
-- Renews a lease, takes over from dead workers, applies a worker's outcomes and picks its next work.
-- Keys: the core.
-- Arguments:
--   session, seq      the lease, and this call's number. A repeated call gets the same reply and changes nothing
--   verdicts          as for settle.lua
--   released, closed  the ids of the jobs that were not begun, and of those that have a step
--   steps             effects and endings, in order
--   growth            the chunks that were stored for this call, by shard key
--   and cookies, notes, hosts, spare, slots, hostSlots, alone, dead and report, as in a SyncCall.
-- Result: { grants, crowded, nextInMs?, counts, finished, batches, sizes, rivalIsLate }, or none if the lease was
-- taken over.
--#include parts/effects.lua
--#include parts/grants.lua
--#include parts/leases.lua

-- A worker that has been silent for longer is not left a share of a host that it might want.
local HUNGRY_MS = 1000
-- A worker is late once this much of its lease has run out.
local LATE = 1 / 3

local session = args.session
local leases = read_leases()
local own = leases[session]
if not own then return reply() end
if args.seq <= own.seq then return redis.call('HGET', key.sessions, session .. ':reply') end
if args.seq > own.seq + 1 or not is_whole() then return redis.error_reply('LOST state') end

forgive_outage(own)
local turns = { held = {}, rivals = {}, grants = {} }
local rival_is_late = false
leases[session] = nil
for rival, lease in pairs(leases) do
  if is_known_dead(lease, args.dead) or (spent(lease) > 1 and now_ms >= ledger.graceUntilMs) then
    end_lease(rival, lease, 'died')
  else
    turns.rivals[rival] = now_ms - lease.seenAtMs <= HUNGRY_MS and lease.spare or 0
    rival_is_late = rival_is_late or spent(lease) > LATE
  end
end

settle(args.verdicts)
grow_shards(args.growth)
for _, id in ipairs(args.released) do release(id) end
call_sliced('HDEL', key.active, args.closed)
for _, step in ipairs(args.steps) do
  if type(step) == 'string' then consider(step) else apply_effect(step) end
end
write_cookies(args.cookies)
set_notes(args.notes)
local due_at_ms = admit_due()
local left_over = admit_held()
local batches = batches_to_mark()

for _, name in ipairs(hosts_of(session)) do turns.held[name] = true end
for _, report in ipairs(args.hosts) do answer(turns, report) end
local spare, crowded, ready_at_ms = offer(turns)
local next_at_ms = (left_over or #batches > 0) and now_ms or math.min(due_at_ms or math.huge, ready_at_ms or math.huge)

own.seq, own.spare, own.alone = args.seq, spare, args.alone
renew(session, own)
save_hosts()
save_crawl()

local result = reply({
  grants = turns.grants,
  crowded = crowded,
  nextInMs = next_at_ms < math.huge and math.max(0, next_at_ms - now_ms) or nil,
  counts = count_texts(counts),
  finished = is_finished(),
  batches = batches,
  sizes = ledger.sizes,
  rivalIsLate = rival_is_late,
})
local held = {}
for name in pairs(turns.held) do held[#held + 1] = name end
redis.call('HSET', key.sessions,
  session .. ':hosts', cjson.encode(held), session .. ':report', args.report, session .. ':reply', result)
return result
