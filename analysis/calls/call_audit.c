/* Decides whether the figures of a process's calls are whole, and says why not. */
#include "call_events.h"
#include "format/wire.h"

/* A problem that concerns only the calls does not make a report on objects incomplete. */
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

static bool calls_do_not_add_up(const struct process *process)
{
	const struct calls *calls = calls_of(process);
	const bool has_records = calls->seen.packets || calls->seen.events || calls->seen.totals;
	return calls->damaged ||
	       (calls->ended ? differs_from_claims(calls) : process->ended && has_records);
}

static uint32_t calls_flags(const struct process *process)
{
	return process->calls ? (uint32_t)process->calls->flags : 0;
}

static bool calls_were_lost(const struct process *process)
{
	return (wants_calls(process->model) || process->model->interests.tags) && process->calls &&
	       process->calls->lost;
}

static gboolean has_missed(G_GNUC_UNUSED void *function, void *figures, G_GNUC_UNUSED void *unused)
{
	return ((const struct call_figures *)figures)->missed != 0;
}

static bool calls_were_missed(const struct process *process)
{
	const struct calls *calls = calls_of(process);
	const struct call_thread *shared =
	        calls->threads ? g_hash_table_lookup(calls->threads, NULL) : NULL;
	return shared && g_hash_table_find(shared->figures, has_missed, NULL);
}

static bool calls_were_disordered(const struct process *process)
{
	return calls_of(process)->flags & WIRE_CALLS_DISORDERED;
}

static bool calls_went_too_deep(const struct process *process)
{
	return calls_of(process)->flags & WIRE_CALLS_TOO_DEEP;
}

static bool calls_lack_threads(const struct process *process)
{
	return calls_of(process)->lacks_threads;
}

static gboolean has_open_calls(G_GNUC_UNUSED void *id, void *thread, G_GNUC_UNUSED void *unused)
{
	return ((const struct call_thread *)thread)->stack->len != 0;
}

static bool calls_may_be_mismatched(const struct process *process)
{
	const struct calls *calls = calls_of(process);
	return calls->has_bare_exits && g_hash_table_find(calls->threads, has_open_calls, NULL);
}

static bool calls_lack_exits(const struct process *process)
{
	return process->profiled && calls_of(process)->guessed_ends;
}

static const struct causes of_lost_calls = {
        calls_flags,
        {{WIRE_CALLS_NO_MEMORY, "memory ran out"},
         {WIRE_CALLS_IN_HANDLER, IN_HANDLER},
         {WIRE_CALLS_IN_COLLECTION, "they came within a collection"}}};

const struct process_check call_checks[] = {
        {calls_do_not_add_up, true,
         .sentence = "wrote calls that are missing or damaged in the trace."},
        {calls_were_lost, true, "could not record some calls, tags or messages", &of_lost_calls},
        {calls_were_missed, true, "made calls that are counted, but not timed", &of_lost_calls},
        {calls_were_disordered, true,
         .sentence = "switched stacks, as coroutines do. Its counts hold, but not its times or its "
                     "call tree."},
        {calls_went_too_deep, true,
         .sentence = "recursed so deeply that gclife did not wait for some returns, in order to "
                     "save stack space. The counts hold, but those calls end late."},
        {calls_lack_threads, true,
         .sentence = "has calls without the contexts vpid and vtid. The counts hold; the times and "
                     "the call tree hold only if there was one thread. Use 'lttng add-context -u "
                     "-t vpid -t vtid'."},
        {calls_may_be_mismatched, true,
         .sentence = "has fewer exits than entries, and those of liblttng-ust-cyg-profile-fast "
                     "name no function. The counts hold; if it used longjmp or exceptions, the "
                     "times and the call tree do not."},
        {calls_lack_exits, false,
         .sentence = "left calls by longjmp or an exception, which writes no exit. Such a call is "
                     "taken to end at the last event before the jump was noticed."},
        {0},
};
