/*
 * Decides whether an event may be written. LTTng's consumer daemon must be alive, and the disk must
 * have room.
 *
 * A blocking channel would wait for a consumer that has died. So this code checks on the consumer
 * well before a buffer can fill: before each large event, and before a small one now and then or
 * after a wait. A consumer that is alive, but has kept two events in a row waiting for a long time,
 * also counts as dead.
 */
#ifndef GCLIFE_CONSUMER_H
#define GCLIFE_CONSUMER_H

#include "held_descriptors.h"

/*
 * The sizes to pass to consumer_admit(). An event counts as EVENT_SMALL plus its packet, if it has
 * one. A process's first and last events are passed as EVENT_ESSENTIAL.
 */
enum { EVENT_ESSENTIAL = 0, EVENT_SMALL = 256 };

/* Returns the state at the last check, or CONSUMER_LISTENS if LTTng has opened new pipes since. */
enum consumer consumer_state(void);

/*
 * The pages of LTTng's perf counters are not copied to a forked child. A child that has not
 * restarted LTTng would crash on them, so for such a child the consumer counts as dead. Call
 * consumer_note_counters() after the process's first event.
 */
void consumer_note_counters(void);
void consumer_forget_counters(void);

/*
 * Both functions need the records lock. consumer_admit() returns 0 if the event must not be
 * written. Otherwise it returns a time, which the caller passes to consumer_note_wait() after
 * writing the event.
 */
uint64_t consumer_admit(struct meter *meter, size_t bytes);
void consumer_note_wait(uint64_t since);

#endif
