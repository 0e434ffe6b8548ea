/*
 * Puts records back in the order of their times. A packed event is written later than the records
 * in it, and the records of different threads are packed out of order. So every record waits here
 * for a while.
 */
#ifndef GCLIFE_BACKLOG_H
#define GCLIFE_BACKLOG_H

#include "plain.h"

/*
 * One waiting record. It is a message that passes through the filter, or a call's entry or exit, or
 * the same event for each of several objects.
 */
struct pending {
	uint64_t time;
	const bt_message *message;
	enum plain_event event;
	union {
		uint32_t thread; /* of a birth */
		uint32_t cause;  /* of a death: an enum wire_cause */
	};
	union {
		const struct process *owner; /* set if the message must move to its true time */
		/* The record owns the step and its values. Only a packed call has values. */
		struct call_step *call;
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
	unsigned next, ready; /* the records between these indexes are sorted, and may leave */
	uint64_t reached;     /* the time of the last record that is ready */
	uint64_t sorted_at;
	size_t weight; /* estimates the memory of the waiting records */
	/*
	 * Counts the records that arrived after their time had been reached, and got a later time.
	 */
	uint64_t late;
};

struct backlog backlog_new(void);
void backlog_clear(struct backlog *backlog);

void backlog_add(struct backlog *backlog, struct pending record);
/*
 * Makes ready the records that have waited long enough, or all of them if `now` is UINT64_MAX. Call
 * this only when no record is ready.
 */
void backlog_release(struct backlog *backlog, uint64_t now);
/*
 * Returns the next ready record, or null. The pointer is valid until another record is added. The
 * caller now owns the record's message or call.
 */
const struct pending *backlog_take(struct backlog *backlog);

#endif
