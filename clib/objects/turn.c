#include "turn.h"

#include "base/runtime.h"

/*
 * The serial number is incremented too. A recorder that read the logs before this turn then fails
 * to take the turn, and does not act on stale data.
 */
bool turn_begin(struct ring_slot *slot)
{
	const uint32_t next = (PEEK(slot->turn) / RING_TURNS + 1) * RING_TURNS;
	return atomic_exchange(&slot->turn, next + RING_DRAINING) % RING_TURNS == RING_TAKEN;
}

uint32_t turn_taken_next(const struct ring_log *log, uint32_t drained, uint32_t count,
                         uint64_t next_id)
{
	const uint32_t taken = log->taken;
	return taken > drained && taken <= count && log->taken_first_id == next_id ? taken
	                                                                           : drained;
}

void turn_forget_taken(struct ring_log *log)
{
	log->taken = 0;
}

void turn_note_sending(struct ring_log *log, uint32_t end, uint64_t end_id)
{
	log->sent_end_id = end_id;
	atomic_signal_fence(memory_order_seq_cst);
	log->sent = end;
}

void turn_note_drained(struct ring_log *log, uint32_t end)
{
	POKE(log->drained, end);
}

/* `count` is cleared first. Otherwise the recorder could briefly see drained births as new ones. */
void turn_empty_log(struct ring_log *log)
{
	POKE(log->count, 0);
	atomic_signal_fence(memory_order_seq_cst);
	log->sent = 0;
	POKE(log->drained, 0);
}

void turn_end(struct ring_slot *slot, uint64_t next_id, bool lets_recorder_in)
{
	slot->next_id = next_id;
	if (lets_recorder_in)
		atomic_store_explicit(&slot->turn, PEEK(slot->turn) - RING_DRAINING,
		                      memory_order_release);
}
