#include "process_audit.h"

#include "format/wire.h"
#include "model/found.h"
#include "model/summaries.h"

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

static enum wire_obstacle obstacle_of(const struct process *process)
{
	const uint32_t obstacle = process->end_flags >> WIRE_END_OBSTACLE_SHIFT;
	return obstacle < WIRE_OBSTACLES ? obstacle : WIRE_OBSTACLE_UNSTATED;
}

static bool lacks_end(const struct process *process)
{
	return process->started && !process->ended && !missed_processes(process) &&
	       !obstacle_of(process) && !process->model->is_damaged &&
	       !process->model->counts.is_dump && !(process->found && process->found->is_alone);
}

/*
 * The check cannot be compared if the process summed packed events and the trace has plain ones.
 * That happens in a converted trace, or in a second session.
 */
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

/* If the start of the trace was overwritten, nothing can add up, and the report says so instead. */
static bool does_not_add_up(const struct process *process)
{
	return !process->model->window && (process->contradictions || process->missing_packets ||
	                                   (process->ended && differs_from_claims(process)));
}

static bool lacks_collections(const struct process *process)
{
	double died = 0;
	FOR_EACH (struct site, site, process->sites)
		died += site->figures->tally.died;
	return died > 0 && !process->collections->len && process->started &&
	       !process->model->window;
}

static bool has_inexact_summary(const struct process *process)
{
	return process->summaries && process->summaries->head.losses && !process->unrecorded;
}

/* A dump's summary is taken just before its events are. */
static bool has_old_summary(const struct process *process)
{
	return process->summaries && !process->summaries->head.is_final &&
	       !process->model->counts.is_dump;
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

static unsigned old_libgc(const struct process *process)
{
	return process->start_flags >> WIRE_START_OLD_LIBGC_SHIFT;
}

static bool joined_late(const struct process *process)
{
	return process_lacks_older_objects(process) && !old_libgc(process);
}

static bool has_older_objects(const struct process *process)
{
	return process->start_flags & WIRE_START_LATE && !process_lacks_older_objects(process);
}

static uint32_t doubts_of(const struct process *process)
{
	return process->found ? process->found->doubts : 0;
}

static bool has_doubts(const struct process *process)
{
	return doubts_of(process);
}

static bool lacks_end_of_snapshot(const struct process *process)
{
	return process->found && process->found->is_arriving;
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

static uint32_t end_flags(const struct process *process)
{
	return process->end_flags;
}

static const struct causes of_lost_objects = {
        end_flags,
        {{WIRE_END_LOST_FOR_MEMORY, "memory ran out"},
         {WIRE_END_LOST_IN_HANDLER, IN_HANDLER},
         {WIRE_END_LOST_PAST_LIMIT,
          "it passed gclife's limit on the size or number of objects or sites"}}};
static const struct causes of_unknown_cycles = {
        end_flags,
        {{WIRE_END_CYCLES_BY_PROCEDURE, "a mark procedure scans an object on the cycle"},
         {WIRE_END_CYCLES_NO_MEMORY, "memory ran out"},
         {WIRE_END_CYCLES_UNLISTED, "it could not find this libgc's private table of finalizers"}}};

static const struct causes of_doubts = {
        doubts_of,
        {{WIRE_DOUBT_THREAD_RAN_ON,
          "a thread was left running, since a stop would have cut its write or its receive short"},
         {WIRE_DOUBT_DAMAGED, "some of libgc's headers are damaged or half written"},
         {WIRE_DOUBT_UNREAD, "some of its memory could not be read"},
         {WIRE_DOUBT_SECOND_LIBGC, "it has more than one libgc, and only the first was read"}}};

static const struct process_check checks[] = {
        {has_doubts, true, "may have live objects that its snapshot lacks", &of_doubts},
        {lacks_end_of_snapshot, true, .sentence = "has a snapshot whose end is not in the trace."},
        {lacks_start, true,
         .sentence = "had no gclife:process_start event in the trace, so nothing shows that the "
                     "records are whole. Enable the events that the template gclife.lttng lists."},
        {lost_its_names, true,
         .sentence =
                 "began so long ago that the names of its types and sites were overwritten too."},
        {lacks_end, true,
         .sentence = "was cut off without its last records, because the trace stops before them. "
                     "Its last objects may be missing, and \"alive\" includes garbage that was not "
                     "yet collected."},
        {does_not_add_up, true,
         .sentence = "wrote records that are missing or damaged in the trace."},
        {has_inexact_summary, true,
         .sentence = "dropped records while the recorder could not keep up, so its counts are not "
                     "exact."},
        {has_old_summary, true,
         .sentence = "has no last summary. Its counts are those of its latest one, which is "
                     "usually less than a minute older than the end of the trace."},
        {lacks_collections, true,
         .sentence =
                 "has deaths in the trace, but not the gclife:collection events that found them."},
        {could_not_record, true, "could not record some objects", &of_lost_objects},
        {missed_collections, true,
         .sentence = "replaced libgc's collection hook without gclife noticing, so deaths were "
                     "missed."},
        {has_unknown_cycles, true,
         "may have objects that a finalizer cycle keeps, and gclife cannot tell",
         &of_unknown_cycles},
        {has_unknown_disclaims, true,
         .sentence = "ended with unreachable objects that a disclaim procedure may keep, and had "
                     "not yet been asked about. They count as alive."},
        {process_has_partial_collections, false,
         .sentence = "ran libgc in incremental mode. A partial collection proves no object alive, "
                     "so only the full ones count as survived."},
        {joined_late, false,
         .sentence =
                 "was running before the recording began. Objects born earlier are not counted."},
        {has_older_objects, false,
         .sentence =
                 "was running before the recording began. The older objects that its last snapshot "
                 "found alive are counted, without sites or ages."},
        {was_detached, false,
         .sentence = "ran on after the recording ended. \"alive\" is what no collection had yet "
                     "found dead."},
        {was_discarded, false,
         .sentence = "was forked, made a few objects and called exec, which freed them."},
        {ended_by_signal, false, .sentence = "was ended by a signal."},
        {has_waiting_finalizers, false,
         .sentence = "exited with finalizers waiting to run. Their objects count as alive."},
        {changed_detector, false,
         .sentence = "used a feature of libgc that gclife's finalizers would disturb, so the mark "
                     "check found the deaths from then on."},
        {0},
};

#define NO_END "ended without its last records: "

/* Each of these texts follows the names of the processes that had no last collection. */
static const char *const obstacles[WIRE_OBSTACLES] = {
        [WIRE_OBSTACLE_UNSTATED] = "ended in a way that this trace does not record",
        [WIRE_OBSTACLE_IN_LIBGC] = "ended within a call to libgc",
        [WIRE_OBSTACLE_DEINITIALIZED] = "called GC_deinit before it ended",
        [WIRE_OBSTACLE_UNPREPARED_FORK] = "is the child of a fork that libgc was not told of",
        [WIRE_OBSTACLE_DISCLAIMS] = "has objects from GC_finalized_malloc that gclife does not "
                                    "track, and whose finalizers a collection would have run",
        [WIRE_OBSTACLE_UNREGISTERED] = "ended in a thread that could not be registered with libgc",
        [WIRE_OBSTACLE_FOREIGN_STACK] = "ended on a stack that libgc does not know",
        [WIRE_OBSTACLE_FAULT] = "ended with roots that libgc could not read",
        [WIRE_OBSTACLE_THREAD_RAN_ON] = "had a thread that libgc could not stop",
        [WIRE_OBSTACLE_CORE_WITH_THREADS] =
                "dumped core with several threads, and the dump must show the heap as it was",
        [WIRE_OBSTACLE_NO_COPY] =
                "dumped core, and could not be copied to leave its heap as it was",
        [WIRE_OBSTACLE_UNFINISHED] = "died while gclife was still collecting",
        [WIRE_OBSTACLE_OTHER_THREAD_ENDED] = "was ended by two threads at once",
        [WIRE_OBSTACLE_EXEC_MAY_FAIL] =
                "called exec where a collection could not have been undone, had the exec failed",
        [WIRE_OBSTACLE_REFUSED] = "ended when libgc refused to collect",
        [WIRE_OBSTACLE_KILLED] = NO_END "it was killed outright, as by SIGKILL",
        [WIRE_OBSTACLE_SANDBOXED] =
                NO_END "it was killed in a seccomp sandbox, where gclife catches no signal",
        [WIRE_OBSTACLE_IN_RUNTIME] = NO_END "a signal ended it while gclife was writing records",
        [WIRE_OBSTACLE_SMALL_SIGNAL_STACK] = NO_END "its signal stack had no room left for gclife",
        [WIRE_OBSTACLE_NO_TIMER] = NO_END "at a fatal signal, the kernel refused gclife a timer",
};

/* The processes that one sentence is about. */
struct subject {
	const struct process *first;
	unsigned count;
};

static void include(struct subject *subject, const struct process *process)
{
	if (!process->foreign && !subject->count++)
		subject->first = process;
}

static void say_of(GPtrArray *list, struct subject subject, const char *sentence)
{
	const struct process *first = subject.first;
	if (!first)
		return;
	g_autofree char *name =
	        first->started ? g_strdup_printf("Process %d (%s)", first->pid, first->program)
	                       : g_strdup("A process");
	g_autofree char *others = subject.count > 1
	                                  ? g_strdup_printf(", like %u more,", subject.count - 1)
	                                  : g_strdup("");
	model_say(list, "%s%s %s", name, others, sentence);
}

static void append_causes(GString *sentence, const struct causes *causes, uint32_t flags)
{
	const char *joint = ", because ";
	for (size_t i = 0; i < G_N_ELEMENTS(causes->all); i++) {
		if (!(flags & causes->all[i].flag))
			continue;
		g_string_append_printf(sentence, "%s%s", joint, causes->all[i].clause);
		joint = ", and because ";
	}
	g_string_append_c(sentence, '.');
}

static void run_check(struct model *model, const struct process_check *check)
{
	struct subject subject = {0};
	uint32_t flags = 0;
	FOR_EACH (struct process, process, model->processes) {
		if (!check->applies(process))
			continue;
		include(&subject, process);
		flags |= check->causes ? check->causes->flags_of(process) : 0;
	}
	g_autoptr(GString) sentence = g_string_new(check->sentence);
	if (check->causes)
		append_causes(sentence, check->causes, flags);
	say_of(check->is_problem ? model->problems : model->notes, subject, sentence->str);
}

static void run_checks(struct model *model, const struct process_check *list)
{
	for (; list && list->applies; list++)
		run_check(model, list);
}

static void check_last_collections(struct model *model)
{
	struct subject subjects[WIRE_OBSTACLES] = {0};
	FOR_EACH (struct process, process, model->processes)
		if (obstacle_of(process) ||
		    (process->end_flags & WIRE_END_NO_CENSUS && !missed_collections(process)))
			include(&subjects[obstacle_of(process)], process);
	for (size_t i = 0; i < WIRE_OBSTACLES; i++) {
		g_autofree char *sentence =
		        g_strdup_printf("%s. So it had no last collection, and \"alive\" includes "
		                        "garbage that was not yet collected.",
		                        obstacles[i]);
		say_of(model->problems, subjects[i], sentence);
	}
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

void process_audit(struct model *model, const struct reader_extension *const *extensions)
{
	run_checks(model, checks);
	for (; *extensions; extensions++)
		run_checks(model, (*extensions)->checks);
	check_last_collections(model);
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
