/*
 * Whether an event should be written: LTTng's consumer daemon must be there, and the disk have
 * room.
 *
 * A channel that blocks would wait for a dead consumer too. So look for one well before a buffer
 * can fill: ahead of each large event, and of a small one now and then, or after a wait. A consumer
 * that lives, but has let two events in a row wait in vain, counts as dead.
 */
#ifndef GCLIFE_CONSUMER_H
#define GCLIFE_CONSUMER_H

#include "packer.h"

enum consumer {
	CONSUMER_LISTENS,
	CONSUMER_CUT_OFF, /* the program closed its pipes, with a raw system call */
	CONSUMER_DEAD,
};

/* The bytes of an event beside its packet, if any. The first and last of a process have none. */
enum { EVENT_ESSENTIAL = 0, EVENT_SMALL = 256 };

static inline size_t event_with(const struct packet *packet)
{
	return EVENT_SMALL + packet->length;
}

/* As it was at the last look, or LISTENS if new pipes have come since. */
enum consumer consumer_state(void);
/* LTTng has got one of the pipes by which it wakes the consumer. */
void consumer_welcome(void);

/*
 * The pages of LTTng's perf counters are not copied to a child. One that has not started LTTng anew
 * would crash on them, so for it the consumer counts as dead. Note them after the first event.
 */
void consumer_note_counters(void);
void consumer_forget_counters(void);

/* These need the records lock. The first gives 0 to refuse, or else what the second needs. */
uint64_t consumer_admit(size_t bytes);
void consumer_note_wait(uint64_t since);

#define WRITE_EVENT(bytes, provider, name, ...)                                                    \
	do {                                                                                       \
		const uint64_t since =                                                             \
		        lttng_ust_tracepoint_enabled(provider, name) ? consumer_admit(bytes) : 0;  \
		if (since) {                                                                       \
			lttng_ust_do_tracepoint(provider, name, __VA_ARGS__);                      \
			consumer_note_wait(since);                                                 \
		}                                                                                  \
	} while (0)

#endif
