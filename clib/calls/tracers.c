#include "tracers.h"

#include "call_state.h"

#include <errno.h>
#include <sched.h>

enum { SEATS = 8, FIRST_FREE_SEAT = 2 };

static struct seat {
	const struct gclife_tracer *given;
	struct gclife_tracer tracer;
	char name[PATTERN_NAME_MAX + 1];
	uint64_t since;
	_Atomic unsigned inside; /* how many threads are in the tracer's callbacks */
} seats[SEATS] = {{.given = &lttng_tracer, .name = "lttng"},
                  {.given = &usdt_tracer, .name = "usdt"}};

static _Atomic unsigned seated = TRACERS_BUILT_IN;
_Atomic unsigned tracers_general = TRACERS_BUILT_IN;

#define FOR_EACH_SEAT(index, mask)                                                                 \
	for (unsigned left = (mask), index; left && (index = (unsigned)__builtin_ctz(left), true); \
	     left &= left - 1)

static void unseat(unsigned index)
{
	tracers_general &= ~(1U << index);
	seated &= ~(1U << index);
}

/* Returns the tracer in a seat, or null if it was removed. Call step_out() in either case. */
static const struct gclife_tracer *step_in(unsigned index)
{
	own_calls.in_callback++;
	if (index < FIRST_FREE_SEAT)
		return seats[index].given;
	seats[index].inside++;
	return seated >> index & 1 ? &seats[index].tracer : NULL;
}

static void step_out(unsigned index)
{
	if (index >= FIRST_FREE_SEAT)
		seats[index].inside--;
	own_calls.in_callback--;
}

unsigned tracers_named(const char *name)
{
	unsigned found = 0;
	FOR_EACH_SEAT (index, seated)
		if (strncmp(seats[index].name, name, sizeof seats->name) == 0)
			found |= 1U << index;
	return found;
}

static bool has_callback(const struct gclife_tracer *tracer, enum gclife_point point)
{
	const bool has[] = {tracer->call,       tracer->call,    tracer->thread,
	                    tracer->thread,     tracer->message, tracer->message,
	                    tracer->collection, tracer->token,   tracer->probe};
	return has[point];
}

unsigned tracers_ask(unsigned among, enum gclife_point point, uint32_t thread)
{
	const int error = errno;
	unsigned willing = 0;
	FOR_EACH_SEAT (index, among) {
		const struct gclife_tracer *tracer = step_in(index);
		enum gclife_answer answer = GCLIFE_ANSWER_DISCARD;
		if (tracer && has_callback(tracer, point))
			answer = tracer->enabled ? tracer->enabled(tracer->data, point, thread)
			                         : GCLIFE_ANSWER_TRACE;
		if (answer == GCLIFE_ANSWER_TRACE)
			willing |= 1U << index;
		if (answer == GCLIFE_ANSWER_REMOVE)
			unseat(index);
		step_out(index);
	}
	errno = error;
	return willing;
}

static void give(const struct gclife_tracer *tracer, const struct gclife_event *event)
{
	const void *whole = event;
	switch (event->point) {
	case GCLIFE_ON_CALL:
	case GCLIFE_ON_RETURN:
		tracer->call(tracer->data, whole);
		break;
	case GCLIFE_ON_SPAWN:
	case GCLIFE_ON_EXIT:
		tracer->thread(tracer->data, whole);
		break;
	case GCLIFE_ON_SEND:
	case GCLIFE_ON_RECEIVE:
		tracer->message(tracer->data, whole);
		break;
	case GCLIFE_ON_COLLECTION:
		tracer->collection(tracer->data, whole);
		break;
	case GCLIFE_ON_TOKEN:
		tracer->token(tracer->data, whole);
		break;
	case GCLIFE_ON_PROBE:
		tracer->probe(tracer->data, whole);
		break;
	}
}

void tracers_give(unsigned to, const struct gclife_event *event, uint64_t since)
{
	const int error = errno;
	FOR_EACH_SEAT (index, to) {
		const struct gclife_tracer *tracer = step_in(index);
		if (tracer && seats[index].since <= since && has_callback(tracer, event->point))
			give(tracer, event);
		step_out(index);
	}
	errno = error;
}

static void take_seat(unsigned index, const struct gclife_tracer *tracer)
{
	struct seat *seat = &seats[index];
	const char *name = tracer->name ? tracer->name : "";
	seat->given = tracer;
	seat->tracer = (struct gclife_tracer){0};
	memcpy(&seat->tracer, tracer,
	       tracer->struct_size < sizeof *tracer ? tracer->struct_size : sizeof *tracer);
	*(char *)mempcpy(seat->name, name, strnlen(name, PATTERN_NAME_MAX)) = 0;
	seat->since = clock_now();
	seated |= 1U << index;
	if (!tracer->named_only)
		tracers_general |= 1U << index;
}

long tracers_add(const struct gclife_tracer *tracer)
{
	FOR_EACH_SEAT (index, seated)
		if (seats[index].given == tracer)
			return 1;
	FOR_EACH_SEAT (index, ~seated & ((1U << SEATS) - 1)) {
		if (!seats[index].inside) {
			take_seat(index, tracer);
			return 1;
		}
	}
	return GCLIFE_NO_ROOM;
}

void gclife_remove_tracer(const struct gclife_tracer *tracer)
{
	for (unsigned index = FIRST_FREE_SEAT; index < SEATS; index++) {
		if (seats[index].given == tracer)
			unseat(index);
		while (!own_calls.in_callback && seats[index].given == tracer &&
		       seats[index].inside)
			sched_yield();
	}
}

void tracers_forked(void)
{
	for (unsigned index = 0; !own_calls.in_callback && index < SEATS; index++)
		seats[index].inside = 0;
}
