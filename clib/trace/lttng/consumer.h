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

#include "held_descriptors.h"

/* The bytes of an event beside its packet, if any. The first and last of a process have none. */
enum { EVENT_ESSENTIAL = 0, EVENT_SMALL = 256 };

/* As it was at the last look, or LISTENS if new pipes have come since. */
enum consumer consumer_state(void);

/*
 * The pages of LTTng's perf counters are not copied to a child. One that has not started LTTng anew
 * would crash on them, so for it the consumer counts as dead. Note them after the first event.
 */
void consumer_note_counters(void);
void consumer_forget_counters(void);

/* These need the records lock. The first gives 0 to refuse, or else what the second needs. */
uint64_t consumer_admit(struct meter *meter, size_t bytes);
void consumer_note_wait(uint64_t since);

#endif
