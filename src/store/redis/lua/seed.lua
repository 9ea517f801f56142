#!lua
-- Considers start jobs, and sets notes.
-- Keys: the core.
-- Arguments: jobs, notes.
-- Result: the batches to mark.
--#include parts/effects.lua

admit(args.jobs, 0)
set_notes(args.notes)
local batches = batches_to_mark()
save_hosts()
save_crawl()
return reply(batches)
