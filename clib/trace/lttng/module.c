#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "trace/lttng/events.h"
#include "trace/lttng/nit_events.h"

#include "consumer.h"

#include <lttng/ust-fork.h>

EXPORT struct lttng_module gclife_lttng_module_3;
static struct lttng_module *const module = &gclife_lttng_module_3;

#define FIRE(kind, event)                                                                          \
	case RECORD_##kind:                                                                        \
		lttng_ust_do_tracepoint(gclife, event, emitter, record, &balance);                 \
		break;

static bool fire(const struct emitter *emitter, const struct record *record)
{
	int balance = 0;
	switch (record->kind) {
		RECORD_EVENTS(FIRE)
	case RECORD_NIT_INSTANCE:
		lttng_ust_do_tracepoint(Nit_Compiler, Object_Instance, record);
		break;
	default:
		lttng_ust_do_tracepoint(Nit_Compiler, Object_Destroy, record);
	}
	return balance > 0;
}

/* If the pipes are only cut off, a start without an end shows that records are missing. */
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
	if (accepted && !emitter->time) /* the recorder makes no such children */
		consumer_note_counters();
	return accepted;
}

static void send_packet(struct packer *packer)
{
	struct emitter *emitter = (void *)((char *)packer - offsetof(struct emitter, packer));
	for (size_t i = 0; i * sizeof *packer->words < packer->length; i++)
		emitter->check += packer->words[i];
	write_event(emitter, &(struct record){RECORD_PACKED,
	                                      packer->length,
	                                      {packer->sequence, packer->first_id},
	                                      .bytes = packer->words});
}

static bool write_record(struct emitter *emitter, const struct record *record)
{
	struct packer *packer = &emitter->packer;
	const enum record_kind kind = record->kind;
	if (kind == RECORD_PROCESS_START || !packer->send) {
		emitter->check = 0;
		packer_start(packer, send_packet, record->numbers[2]);
	}
	/* The births and deaths that came before these must be written before them. */
	if (kind == RECORD_COLLECTION || kind == RECORD_SWEEP_END || kind == RECORD_CYCLES ||
	    kind == RECORD_PROCESS_END || kind == RECORD_HEAP || kind == RECORD_SPARSE)
		packer_add(packer, &(struct record){.kind = RECORD_FLUSH});
	if (kind == RECORD_PACKED) {
		send_packet(packer);
		packer->sequence++;
	} else if (kind >= RECORD_BIRTHS) {
		packer_add(packer, record);
	}
	return kind != RECORD_PACKED && kind < RECORD_BIRTHS && write_event(emitter, record);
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

#define STATE(provider, event) &lttng_ust_tracepoint_##provider##___##event.state,
#define SWITCH(kind, event) STATE(gclife, event)

struct lttng_module gclife_lttng_module_3 = {
        .switches = {RECORD_EVENTS(SWITCH) STATE(Nit_Compiler, Object_Instance)
                             STATE(Nit_Compiler, Object_Destroy)},
        .has_consumer = has_consumer,
        .asks_to_detach = asks_to_detach,
        .write = write_record,
        .lose = lose,
        .descriptors = &held_descriptors,
        .before_fork = lttng_ust_before_fork,
        .after_fork_parent = lttng_ust_after_fork_parent,
        .after_fork_child = start_anew,
};
