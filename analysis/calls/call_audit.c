#include "call_audit.h"

#include "calls.h"
#include "format/wire.h"

/* What is wrong only with the calls takes nothing from a report on objects. */
static const struct calls *calls_of(const struct process *process)
{
	static const struct calls none;
	return process->calls && wants_calls(process->model) ? process->calls : &none;
}

static bool differs_from_claims(const struct calls *calls)
{
	const struct call_counts *seen = &calls->seen, *claimed = &calls->claimed;
	const bool was_expanded =
	        claimed->packets && !seen->packets && seen->events; /* by the plugin */
	return seen->totals != claimed->totals ||
	       (seen->packets != claimed->packets && !was_expanded) ||
	       (seen->events != claimed->events && (claimed->events || !was_expanded));
}

bool calls_do_not_add_up(const struct process *process)
{
	const struct calls *calls = calls_of(process);
	const bool has_records = calls->seen.packets || calls->seen.events || calls->seen.totals;
	return calls->damaged ||
	       (calls->ended ? differs_from_claims(calls) : process->ended && has_records);
}

uint32_t calls_flags(const struct process *process)
{
	return process->calls ? (uint32_t)process->calls->flags : 0;
}

bool calls_were_lost(const struct process *process)
{
	return (wants_calls(process->model) || process->model->interests.tags) && process->calls &&
	       process->calls->lost;
}

static gboolean has_missed(G_GNUC_UNUSED void *function, void *figures, G_GNUC_UNUSED void *unused)
{
	return ((const struct call_figures *)figures)->missed != 0;
}

bool calls_were_missed(const struct process *process)
{
	const struct calls *calls = calls_of(process);
	const struct call_thread *shared =
	        calls->threads ? g_hash_table_lookup(calls->threads, NULL) : NULL;
	return shared && g_hash_table_find(shared->figures, has_missed, NULL);
}

bool calls_were_disordered(const struct process *process)
{
	return calls_of(process)->flags & WIRE_CALLS_DISORDERED;
}

bool calls_went_too_deep(const struct process *process)
{
	return calls_of(process)->flags & WIRE_CALLS_TOO_DEEP;
}

bool calls_lack_threads(const struct process *process)
{
	return calls_of(process)->lacks_threads;
}

static gboolean has_open_calls(G_GNUC_UNUSED void *id, void *thread, G_GNUC_UNUSED void *unused)
{
	return ((const struct call_thread *)thread)->stack->len != 0;
}

bool calls_may_be_mismatched(const struct process *process)
{
	const struct calls *calls = calls_of(process);
	return calls->has_bare_exits && g_hash_table_find(calls->threads, has_open_calls, NULL);
}

bool calls_lack_exits(const struct process *process)
{
	return process->profiled && calls_of(process)->guessed_ends;
}
