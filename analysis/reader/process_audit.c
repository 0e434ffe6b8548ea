#include "process_audit.h"

#include "calls/call_audit.h"
#include "trace/wire.h"

static bool lacks_start(const struct process *process)
{
	return !process->started && !process->model->window;
}

static bool lost_its_names(const struct process *process)
{
	return !process->started && process->model->window;
}

static bool missed_processes(const struct process *process)
{
	return process->start_flags & WIRE_START_MISSED;
}

static bool lacks_end(const struct process *process)
{
	return process->started && !process->ended && !missed_processes(process);
}

/* The plugin, or a second session, gives plain events of a process that summed packed ones. */
static bool can_be_summed(const struct process *process)
{
	return process->claimed_check && !process->lacks_sites &&
	       process->packed == (bool)(process->end_flags & WIRE_END_PACKED);
}

static bool differs_from_claims(const struct process *process)
{
	return process->born != process->claimed_born || process->gone != process->claimed_gone ||
	       (can_be_summed(process) && process->check != process->claimed_check);
}

/* Where the start was overwritten, nothing can add up, and the report says that instead. */
static bool does_not_add_up(const struct process *process)
{
	return !process->model->window && (process->contradictions || process->missing_packets ||
	                                   (process->ended && differs_from_claims(process)));
}

static bool lacks_collections(const struct process *process)
{
	double died = 0;
	FOR_EACH (struct site, site, process->sites)
		died += site->tally.died;
	return died > 0 && !process->collections->len && process->started &&
	       !process->model->window;
}

static bool was_detached(const struct process *process)
{
	return process->end_flags & WIRE_END_DETACHED;
}

static bool could_not_record(const struct process *process)
{
	return process->unrecorded;
}

static bool missed_collections(const struct process *process)
{
	return process->end_flags & WIRE_END_MISSED_COLLECTIONS;
}

static bool lacks_census(const struct process *process)
{
	return process->end_flags & WIRE_END_NO_CENSUS && !missed_collections(process);
}

static unsigned old_libgc(const struct process *process)
{
	return process->start_flags >> WIRE_START_OLD_LIBGC_SHIFT;
}

static bool joined_late(const struct process *process)
{
	return process->start_flags & WIRE_START_LATE && !old_libgc(process);
}

static bool was_discarded(const struct process *process)
{
	return process->ended && process->end_flags & WIRE_END_DISCARDED;
}

static bool ended_by_signal(const struct process *process)
{
	return process->end_flags & WIRE_END_SIGNAL;
}

static bool has_waiting_finalizers(const struct process *process)
{
	return process->end_flags & WIRE_END_FINALIZERS_WAITING;
}

static bool changed_detector(const struct process *process)
{
	return process->end_flags & WIRE_END_FINALIZER_WITHDRAWN;
}

static bool has_unknown_cycles(const struct process *process)
{
	return process->end_flags & WIRE_END_CYCLES_UNKNOWN;
}

static bool has_unknown_disclaims(const struct process *process)
{
	return process->end_flags & WIRE_END_DISCLAIMS_UNKNOWN;
}

static const struct check {
	bool (*applies)(const struct process *process);
	bool is_problem;
	const char *sentence; /* follows the names of the processes */
} checks[] = {
        {lacks_start, true,
         "had no gclife:process_start event in the trace, so nothing shows that the records are "
         "whole. Enable the events that the template gclife.lttng lists."},
        {lost_its_names, true, "began so long ago that its names were overwritten too."},
        {lacks_end, true,
         "ended without its last records: it was killed outright, or its session or daemon "
         "stopped first. Its last objects may be missing, and \"alive\" includes garbage that was "
         "not yet collected."},
        {missed_processes, true,
         "could not follow some of the program's processes: /dev/shm was full or out of their "
         "reach, or they overwrote what they share with it."},
        {does_not_add_up, true, "wrote records that are missing or damaged in the trace."},
        {lacks_collections, true,
         "has deaths in the trace, but not the gclife:collection events that found them."},
        {could_not_record, true,
         "could not record some objects: memory ran out, or a signal handler allocated while "
         "gclife was at work."},
        {missed_collections, true,
         "replaced libgc's collection hook out of gclife's sight, so deaths were missed."},
        {lacks_census, true,
         "ended where no last collection was safe (within libgc, on another stack, with its roots "
         "freed, with a thread that would not stop, or dumping core with several), so "
         "\"alive\" includes garbage that was not yet collected."},
        {has_unknown_cycles, true,
         "may have objects that a finalizer cycle keeps, and gclife cannot tell: a mark procedure "
         "decides it, memory ran out, or this libgc's finalizers cannot be listed."},
        {has_unknown_disclaims, true,
         "ended with unreachable objects that a disclaim procedure may keep, and had not yet been "
         "asked about. They count as alive."},
        {process_has_partial_collections, false,
         "ran libgc in incremental mode. A partial collection proves no object alive, so only the "
         "full ones count as survived."},
        {joined_late, false,
         "was running before the recording began. Objects born earlier are not counted."},
        {was_detached, false,
         "ran on after the recording ended. \"alive\" is what no collection had yet found dead."},
        {was_discarded, false, "was forked, made a few objects and called exec, which freed them."},
        {ended_by_signal, false, "was ended by a signal."},
        {has_waiting_finalizers, false,
         "exited with finalizers waiting to run. Their objects count as alive."},
        {changed_detector, false,
         "used a feature of libgc that gclife's finalizers would disturb, so the mark check found "
         "the deaths from then on."},
        {calls_do_not_add_up, true, "wrote calls that are missing or damaged in the trace."},
        {calls_were_lost, true,
         "could not record some calls, tags or messages: memory ran out, or a signal handler ran "
         "while gclife was at work."},
        {calls_were_missed, true,
         "made calls that are counted, but not timed: in a signal handler while gclife was at "
         "work, within a collection, or when memory had run out."},
        {calls_were_disordered, true,
         "switched stacks, as coroutines do. Its counts hold, but not its times or its call tree."},
        {calls_went_too_deep, true,
         "recursed so deep that gclife spared its stack and did not wait for some returns. The "
         "counts hold, but those calls end late."},
        {calls_lack_threads, true,
         "has calls without the contexts vpid and vtid. The counts hold; the times and the call "
         "tree hold only if there was one thread. Use 'lttng add-context -u -t vpid -t vtid'."},
        {calls_may_be_mismatched, true,
         "has fewer exits than entries, and those of liblttng-ust-cyg-profile-fast name no "
         "function. The counts hold; if it used longjmp or exceptions, the times and the call tree "
         "do not."},
        {calls_lack_exits, false,
         "left calls by longjmp or an exception, which writes no exit. They end at the last event "
         "before that showed."},
};

static void run_check(struct model *model, const struct check *check)
{
	const struct process *first = NULL;
	unsigned count = 0;
	FOR_EACH (struct process, process, model->processes)
		if (!process->foreign && check->applies(process) && !count++)
			first = process;
	if (!first)
		return;
	g_autofree char *name =
	        first->started ? g_strdup_printf("Process %d (%s)", first->pid, first->program)
	                       : g_strdup("A process");
	g_autofree char *others =
	        count > 1 ? g_strdup_printf(", like %u more,", count - 1) : g_strdup("");
	model_say(check->is_problem ? model->problems : model->notes, "%s%s %s", name, others,
	          check->sentence);
}

void process_audit_libgc(struct model *model)
{
	FOR_EACH (struct process, process, model->processes) {
		const unsigned version = old_libgc(process);
		if (version)
			model_say(model->problems,
			          "%s uses libgc %u.%u.%u, and gclife needs 8.2 or later, so none "
			          "of its objects are counted.",
			          process->program, version >> 16, version >> 8 & 0xff,
			          version & 0xff);
	}
}

void process_audit(struct model *model)
{
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
		run_check(model, &checks[i]);
	FOR_EACH (struct process, process, model->processes)
		if (process->foreign)
			model_say(model->problems,
			          "The trace has only Nit_Compiler events. They carry no sizes, "
			          "sites, threads or collections, and nothing that shows them to "
			          "be whole. From Nit's own --trace they also lack arrays, string "
			          "buffers and boxes, the arguments of generic types, and the "
			          "deaths of cycles and Finalizable objects, so \"alive\" is too "
			          "high. For all that, build with 'gclife nitc --trace' and use "
			          "'gclife record'.");
}
