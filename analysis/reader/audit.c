#include "audit.h"

#include "format/wire.h"
#include "model/found.h"
#include "model/population.h"
#include "model/summaries.h"
#include "process_audit.h"
#include "text/text.h"

/* Whether some of the process's births have been overwritten, and no summary counts them. */
static bool lacks_summary(const struct process *process)
{
	if (process->summaries || process->start_flags & (WIRE_START_MISSED | WIRE_START_OUTSIDE))
		return false;
	return process->ended ? process->born < process->claimed_born
	                      : !process->born || !process->started ||
	                                process->trend.first_id > MAX(process->first_id, 1);
}

/* Returns how many births the trace has the records or a summary of. */
static uint64_t born_in_all(const struct model *model)
{
	uint64_t born = 0;
	FOR_EACH (const struct process, process, model->processes)
		born += process->summaries ? process->summaries->head.next_id -
		                                     process->summaries->head.first_id
		                           : process->born;
	return born;
}

static void describe_window(struct model *model)
{
	if (!model->window)
		return;
	uint64_t end = model->window;
	unsigned summarised = 0, lacking = 0;
	FOR_EACH (struct process, process, model->processes) {
		end = MAX(end, process->last_time);
		summarised += process->summaries != NULL;
		lacking += lacks_summary(process);
	}
	const struct figure kept = text_time(end - model->window);
	if (!summarised) {
		model_say(model->problems,
		          "Only the last %s of the recording were kept. Objects born earlier are "
		          "not counted.",
		          kept.text);
		return;
	}
	model->problems_of_detail++;
	model_say(model->problems,
	          "Only the last %s of the recording were kept in full. The counts, the growth and "
	          "the holders are those of the whole run. Lifetimes, threads, calls and single "
	          "collections are known only for that last part.",
	          kept.text);
	if (lacking || model->counts.born > born_in_all(model))
		model_say(
		        model->problems,
		        "Some processes have no summary, so their earlier objects are not counted. "
		        "The summaries of short-lived processes make way for newer ones.");
}

static void describe_dump(struct model *model)
{
	if (!model->counts.is_dump)
		return;
	model->problems_of_detail++;
	model_say(model->problems,
	          "This is a dump of a recording that was still going on. In a process that was "
	          "running, \"alive\" is what no collection had yet found dead.");
}

/* Returns the births and deaths that the recorder counted, but that the trace does not hold. */
static struct counts shortfall(const struct model *model)
{
	struct counts rest = model->window ? (struct counts){0} : model->counts;
	FOR_EACH (struct process, process, model->processes) {
		rest.born -= MIN(rest.born, process->born);
		rest.gone -= MIN(rest.gone, process->gone);
	}
	return rest;
}

/* A process's last event has its totals, so what is missing can be counted in objects. */
static void count_missing_objects(struct model *model, struct counts unwritten)
{
	double born = 0, gone = 0, missing_born = 0, missing_gone = 0;
	FOR_EACH (struct process, process, model->processes) {
		if (!process->ended || process->summaries)
			continue;
		born += (double)process->claimed_born;
		gone += (double)process->claimed_gone;
		missing_born +=
		        (double)(process->claimed_born - MIN(process->born, process->claimed_born));
		missing_gone +=
		        (double)(process->claimed_gone - MIN(process->gone, process->claimed_gone));
	}
	if (unwritten.born || unwritten.gone) {
		born = MAX(born, (double)model->counts.born);
		gone = MAX(gone, (double)model->counts.gone);
		missing_born = MAX(missing_born, (double)unwritten.born);
		missing_gone = MAX(missing_gone, (double)unwritten.gone);
	}
	if (model->counts.disk_was_full)
		model_say(model->problems, "The disk was nearly full, so the writing was stopped.");
	if (missing_born > 0 || missing_gone > 0)
		model_say(model->problems, "The trace lacks %s of %s birth%s, and %s of %s %s.",
		          text_count(missing_born).text, text_count(born).text, text_plural(born),
		          text_count(missing_gone).text, text_count(gone).text,
		          *text_plural(gone) ? "deaths and frees" : "death or free");
}

/*
 * LTTng counts the events that it discarded. A gap in the packets' numbers reveals other losses
 * too.
 */
static void count_losses(struct model *model, struct counts unwritten)
{
	uint64_t gaps = 0, unrecorded = 0;
	FOR_EACH (struct process, process, model->processes) {
		gaps += process->missing_packets;
		unrecorded += process->unrecorded;
	}
	model->lost_events = MAX(model->discarded_events, gaps) + unrecorded;
	if (model->lost_events && !model->window)
		model_say(model->problems,
		          "%" G_GUINT64_FORMAT
		          " events were lost; a packed one holds thousands of records.",
		          model->lost_events);
	if (!model->discarded_events && !gaps) /* each missing record then stands for an event */
		model->lost_events += unwritten.born + unwritten.gone;
	if (model->discarded_packets)
		model_say(model->problems,
		          "%" G_GUINT64_FORMAT
		          " of LTTng's buffers were lost, each with an unknown number of events.",
		          model->discarded_packets);
}

#define LACKS_PROGRAM                                                                              \
	"The trace lacks a program that has libgc and could not load gclife's runtime, because "   \
	"it "
#define LACKS_PROCESS "The recorder could not follow a process, because "

static const struct {
	enum wire_recording_end flag;
	const char *sentence;
} causes[] = {
        {WIRE_RECORDING_OTHER_LIBC,
         LACKS_PROGRAM "uses a C library other than glibc, such as musl."},
        {WIRE_RECORDING_32_BIT, LACKS_PROGRAM "is a 32-bit program."},
        {WIRE_RECORDING_OTHER_MACHINE, LACKS_PROGRAM "is built for another processor."},
        {WIRE_RECORDING_OLD_GLIBC,
         LACKS_PROGRAM "has a glibc of its own that is older than gclife's."},
        {WIRE_RECORDING_STATIC, LACKS_PROGRAM "is linked statically."},
        {WIRE_RECORDING_PRIVILEGED, LACKS_PROGRAM "is setuid or setgid."},
        {WIRE_RECORDING_LINKED_LIBGC,
         LACKS_PROCESS "it has libgc linked in statically, and was not built with --trace."},
        {WIRE_RECORDING_NOT_PASSED_ON,
         "A program that can start others had to run without gclife's runtime, which its loader "
         "does not take. The recorder could not follow any programs that it started."},
        {WIRE_RECORDING_NO_RUNTIME,
         LACKS_PROCESS "that process could not read the file of gclife's runtime."},
        {WIRE_RECORDING_NO_RING,
         LACKS_PROCESS "the recording's file in /dev/shm was out of that process's reach."},
        {WIRE_RECORDING_SHM_FULL, LACKS_PROCESS "/dev/shm was full."},
        {WIRE_RECORDING_NO_MAPPING,
         LACKS_PROCESS "that process had no memory left to share with the recorder."},
        {WIRE_RECORDING_NO_SLOT, LACKS_PROCESS "the recording's file in /dev/shm had reached its "
                                               "largest size, which 'ulimit -f' can lower."},
        {WIRE_RECORDING_SANDBOXED,
         LACKS_PROCESS "that process was in a seccomp sandbox before its first allocation."},
        {WIRE_RECORDING_UNSEEN_FORK,
         LACKS_PROCESS "that process was forked in a way that gclife could not see."},
        {WIRE_RECORDING_OVERWRITTEN,
         LACKS_PROCESS "the memory that it shares with the program was overwritten."},
        {WIRE_RECORDING_SILENT,
         LACKS_PROCESS "that process ended before it had written its first record."},
        {WIRE_RECORDING_SCANS_ALL,
         LACKS_PROCESS "its libgc scans all of its memory, which is not safe with LTTng in the "
                       "process. Record it without --plain and --context."},
};

static void describe_missed(struct model *model)
{
	for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
		if (model->recording_flags & causes[i].flag)
			model_say(model->problems, "%s", causes[i].sentence);
	FOR_EACH (struct process, process, model->processes)
		if (process->start_flags & WIRE_START_MISSED &&
		    !(model->recording_flags & WIRE_RECORDING_CAUSES))
			model_say(model->problems,
			          "The recorder could not follow some of the program's processes, "
			          "and the trace does not say why.");
}

/*
 * The recorder writes the file of counts last, so that file shows that it finished. If several
 * recordings are read, their counts have been added together.
 */
static const char *why_no_end(const struct model *model)
{
	return model->counts.born && !g_hash_table_size(model->ended)
	               ? "gclife record finished, but its last events are not in LTTng's files."
	               : "gclife record has not finished this trace.";
}

/* Each process in the trace can be whole while others are missing. Only the recorder can tell. */
static void check_recordings(struct model *model)
{
	FOR_EACH (struct process, process, model->processes)
		if (process->recorder && !model->window && !model->counts.is_dump &&
		    !g_hash_table_contains(model->ended, GSIZE_TO_POINTER(process->recorder)))
			model_say(model->problems,
			          "The trace lacks the end of its recording, so whole processes "
			          "may be missing: %s",
			          why_no_end(model));
	if (model->recording_flags & WIRE_RECORDING_CUT_SHORT)
		model_say(model->problems, "The recording was ended while processes that the "
		                           "program had started were still running.");
	if (model->recording_flags & WIRE_RECORDING_BYPASSED)
		model_say(model->problems,
		          "A process called libgc in a way that gclife's hooks did not see.");
	describe_missed(model);
	model->counts.born = MAX(model->counts.born, model->final_counts.born);
	model->counts.gone = MAX(model->counts.gone, model->final_counts.gone);
	model->counts.disk_was_full |= (model->recording_flags & WIRE_RECORDING_DISK_FULL) != 0;
}

void audit(struct model *model, const struct reader_extension *const *extensions)
{
	check_recordings(model);
	const struct counts unwritten = shortfall(model);
	process_audit_libgc(model);
	describe_window(model);
	describe_dump(model);
	count_losses(model, unwritten);
	count_missing_objects(model, unwritten);
	process_audit(model, extensions);
	FOR_EACH (struct process, process, model->processes) {
		for (const struct reader_extension *const *each = extensions; *each; each++)
			if ((*each)->finish)
				(*each)->finish(process);
		found_book(process);
		population_close(process->population);
		summaries_book(process);
	}
}
