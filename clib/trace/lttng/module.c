#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "trace/lttng/events.h"
#include "trace/lttng/nit_events.h"

#include "consumer.h"

#include <lttng/ust-fork.h>

EXPORT struct lttng_module gclife_lttng_module_4;
static struct lttng_module *const module = &gclife_lttng_module_4;

#define FIRE(KIND, name, ...)                                                                      \
	case RECORD_##KIND:                                                                        \
		lttng_ust_do_tracepoint(gclife, name, emitter, record, &record->name, &balance);   \
		break;
#define FIRE_NIT(KIND, name, ...)                                                                  \
	case RECORD_##KIND:                                                                        \
		lttng_ust_do_tracepoint(Nit_Compiler, name, &record->name, &balance);              \
		break;

/* Returns whether some session took the event. */
static bool fire(const struct emitter *emitter, const struct record *record)
{
	int balance = 0;
	switch (record->kind) {
		GCLIFE_EVENTS(FIRE)
		NIT_EVENTS(FIRE_NIT)
	default:
		break;
	}
	return balance > 0;
}

/*
 * A process's start is written even if the pipes to the consumer are cut off, because a start
 * without an end shows the reader that records are missing.
 */
static bool write_event(const struct emitter *emitter, const struct record *record)
{
	if (!*module->switches[record->kind])
		return false;
	const bool is_start = record->kind == RECORD_PROCESS_START;
	const uint64_t since =
	        consumer_admit(module->meter, is_start || record->kind == RECORD_PROCESS_END
	                                              ? EVENT_ESSENTIAL
	                                              : EVENT_SMALL + record->length);
	if (!since && !(is_start && consumer_state() == CONSUMER_CUT_OFF))
		return false;
	const bool accepted = fire(emitter, record);
	if (since)
		consumer_note_wait(since);
	/* Only the recorder sets `time`, and it forks no child that goes on writing events. */
	if (accepted && is_start && !emitter->time)
		consumer_note_counters();
	return accepted;
}

static void send_packet(struct packer *packer)
{
	struct emitter *emitter = (void *)((char *)packer - offsetof(struct emitter, packer));
	for (size_t i = 0; i * sizeof *packer->words < packer->length; i++)
		emitter->check += packer->words[i];
	write_event(emitter,
	            &RECORD_WITH_BYTES(packed, packer->words, packer->length,
	                               .sequence = packer->sequence, .first_id = packer->first_id));
}

/* Fills in the two fields that only this module knows. */
static bool write_start_or_end(const struct emitter *emitter, struct record record)
{
	if (record.kind == RECORD_PROCESS_START)
		record.process_start.version = WIRE_VERSION;
	else
		record.process_end.check += emitter->check;
	return write_event(emitter, &record);
}

static bool write_record(struct emitter *emitter, const struct record *record)
{
	struct packer *packer = &emitter->packer;
	const enum record_kind kind = record->kind;
	const bool is_start = kind == RECORD_PROCESS_START;
	if (is_start || !packer->send) {
		emitter->check = 0;
		packer_start(packer, send_packet, is_start ? record->process_start.first_id : 0);
	}
	if (record_is(kind, EVENT_GATHERED)) {
		packer_add(packer, record);
		return false;
	}
	if (record_is(kind, EVENT_FLUSHES))
		packer_add(packer, &RECORD(flush));
	if (kind == RECORD_PACKED) { /* the runtime asks for an empty packet */
		send_packet(packer);
		packer->sequence++;
		return false;
	}
	return is_start || kind == RECORD_PROCESS_END ? write_start_or_end(emitter, *record)
	                                              : write_event(emitter, record);
}

static void lose(struct emitter *emitter)
{
	if (emitter->packer.send)
		packer_skip(&emitter->packer);
}

static bool has_consumer(void)
{
	return consumer_state() != CONSUMER_DEAD;
}

static bool asks_to_detach(void)
{
	return lttng_ust_tracepoint_enabled(gclife, detach) &&
	       !lttng_ust_tracepoint_enabled(gclife, stay);
}

static void start_anew(sigset_t *signals)
{
	consumer_forget_counters();
	lttng_ust_after_fork_child(signals);
}

#define SWITCH(KIND, name, ...) [RECORD_##KIND] = &lttng_ust_tracepoint_gclife___##name.state,
#define NIT_SWITCH(KIND, name, ...)                                                                \
	[RECORD_##KIND] = &lttng_ust_tracepoint_Nit_Compiler___##name.state,

struct lttng_module gclife_lttng_module_4 = {
        .switches = {GCLIFE_EVENTS(SWITCH) NIT_EVENTS(NIT_SWITCH)},
        .has_consumer = has_consumer,
        .asks_to_detach = asks_to_detach,
        .write = write_record,
        .lose = lose,
        .descriptors = &held_descriptors,
        .before_fork = lttng_ust_before_fork,
        .after_fork_parent = lttng_ust_after_fork_parent,
        .after_fork_child = start_anew,
};
