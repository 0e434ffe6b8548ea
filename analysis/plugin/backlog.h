/*
 * Puts records back in the order of their times. A packed event is written after what it holds, and
 * the threads' records reach it out of order, so everything waits here for a while.
 */
#ifndef GCLIFE_BACKLOG_H
#define GCLIFE_BACKLOG_H

#include "plain.h"

/* A message that passes through, a call's entry or exit, or one event for each of some objects. */
struct pending {
	uint64_t time;
	const bt_message *message;
	enum plain_event event;
	union {
		uint32_t thread; /* of a birth */
		uint32_t cause;  /* of a death: an enum wire_cause */
	};
	union {
		const struct process *owner; /* of an event that must be moved to its true time */
		struct call_step
		        *call; /* its own, as its values are, which only a packed one has */
		struct {
			struct site *site;
			const struct tag *tag;
			uint64_t first_id, members, size; /* as in struct fate */
		};
	};
};

static inline bool pending_is_call(const struct pending *record)
{
	return record->event == PLAIN_ENTRY || record->event == PLAIN_EXIT;
}

void pending_clear_call(const struct pending *record);

struct backlog {
	GArray *records;
	unsigned next, ready; /* those from the one up to the other are in order, and may go */
	uint64_t reached;     /* the time of the last of them */
	uint64_t sorted_at;
	size_t weight; /* of those that wait */
	uint64_t
	        late; /* records that came after their time was reached, and were given that time */
};

struct backlog backlog_new(void);
void backlog_clear(struct backlog *backlog);

void backlog_add(struct backlog *backlog, struct pending record);
/* Once none is ready: readies what has waited long enough, or at UINT64_MAX everything. */
void backlog_release(struct backlog *backlog, uint64_t now);
/* Null if none is ready. It lasts until the next is added, and its message or call is the caller's.
 */
const struct pending *backlog_take(struct backlog *backlog);

#endif
