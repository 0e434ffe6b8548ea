/* Both sides of the protocol, working on `shared` instead of on a file. See turns.h. */
#include "turns.h"

#include <fcntl.h>
#include <sys/mman.h>

#define mmap(...) ((void *)&shared.slot)
#define munmap(...) (void)0
#define fallocate(...) (void)0
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "clib/objects/turn.c"
#include "recorder/slot_reader.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* The rest stands in for the logs and the ledger. It calls turn.c as clib/objects/drain.c does. */
static struct process {
	struct own_log {
		uint32_t count, drained;
		detail_t details[MOST_BIRTHS];
	} logs[LOGS];
	uint64_t next_id;
	uint32_t made, written;
	bool ignores_recorder;
} process;

static detail_t new_birth(void)
{
	process.made++;
	return detail_make(process.made - 1, process.made - 1);
}

static void allocate(unsigned thread)
{
	struct own_log *log = &process.logs[thread];
	const detail_t detail = log->details[log->count] = new_birth();
	shared.logs[thread].details[log->count] = detail;
	shared.logs[thread].count = ++log->count;
	births[detail_site(detail)].is_published = true;
}

static void give_ids(const detail_t *details, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		births[detail_site(details[i])].is_published = true;
		births[detail_site(details[i])].process_id = process.next_id++;
	}
}

/* Until the record is published, no other record can refer to the ids. */
static void send_births(const detail_t *details, uint32_t count)
{
	uint64_t words[2 * MOST_BIRTHS];
	process.written += fake_ring_encode(
	        (char *)shared.data + process.written,
	        &RECORD_WITH_BYTES(births, words, births_put(words, details, count, NULL, 0),
	                           .first_id = process.next_id, .count = count));
	shared.slot.written = process.written;
	give_ids(details, count);
}

/* The process lists its threads in another order than that of the logs in the slot. */
static void follow_recorder(void)
{
	for (bool found = true; found;) {
		found = false;
		for (unsigned i = LOGS; i-- > 0;) {
			struct own_log *log = &process.logs[i];
			const uint32_t end = turn_taken_next(&shared.logs[i], log->drained,
			                                     log->count, process.next_id);
			if (end == log->drained)
				continue;
			give_ids(log->details + log->drained, end - log->drained);
			turn_note_drained(&shared.logs[i], log->drained = end);
			found = true;
		}
	}
	for (unsigned i = 0; i < LOGS; i++)
		turn_forget_taken(&shared.logs[i]);
}

static void drain(unsigned thread, bool empties)
{
	struct own_log *log = &process.logs[thread];
	const uint32_t count = log->count - log->drained;
	if (count) {
		turn_note_sending(&shared.logs[thread], log->count, process.next_id + count);
		send_births(log->details + log->drained, count);
		turn_note_drained(&shared.logs[thread], log->drained = log->count);
	}
	if (empties) {
		log->count = log->drained = 0;
		turn_empty_log(&shared.logs[thread]);
	}
}

static void act_in_turn(char action)
{
	if (turn_begin(&shared.slot) && !process.ignores_recorder)
		follow_recorder();
	if (action == 'x')
		send_births((detail_t[]){new_birth()}, 1);
	for (unsigned thread = 0; thread < LOGS; thread++)
		if (action == 'D' || action == "AB"[thread])
			drain(thread, action != 'D');
	turn_end(&shared.slot, process.next_id, true);
}

void run_process(const char *script)
{
	process = (struct process){.next_id = FIRST_ID, .written = shared.slot.written};
	for (; *script; script++)
		if (*script == '!')
			process.ignores_recorder = true;
		else if (*script == 'a' || *script == 'b')
			allocate(*script == 'b');
		else
			act_in_turn(*script);
}
