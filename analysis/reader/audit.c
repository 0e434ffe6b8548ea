#include "audit.h"

#include "model/population.h"
#include "process_audit.h"
#include "text.h"
#include "trace/wire.h"

static void describe_window(struct model *model)
{
	uint64_t end = model->window;
	FOR_EACH (struct process, process, model->processes)
		end = MAX(end, process->last_time);
	if (model->window)
		model_say(model->problems,
		          "Only the last %s of the recording were kept. Objects born earlier are "
		          "not counted.",
		          text_time(end - model->window).text);
}

/* What the recorder heard of, and the trace does not hold. */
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
		if (!process->ended)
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
		model_say(model->problems,
		          "The trace lacks %s of %s births, and %s of %s deaths and frees.",
		          text_count(missing_born).text, text_count(born).text,
		          text_count(missing_gone).text, text_count(gone).text);
}

/* LTTng knows what it discarded. A gap in the packets shows a loss that came later. */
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

/* Each process can be whole, and yet others be missing. Only their recorder knows. */
static void check_recordings(struct model *model)
{
	FOR_EACH (struct process, process, model->processes)
		if (process->recorder && !model->window &&
		    !g_hash_table_contains(model->ended, GSIZE_TO_POINTER(process->recorder)))
			model_say(model->problems, "The trace lacks the end of its recording, so "
			                           "whole processes may be missing: "
			                           "gclife record is still running, or was killed, "
			                           "or lost its daemon.");
	if (model->recording_flags & WIRE_RECORDING_CUT_SHORT)
		model_say(model->problems, "The recording was ended while processes that the "
		                           "program had started were still running.");
	if (model->recording_flags & WIRE_RECORDING_BYPASSED)
		model_say(model->problems,
		          "A process used a libgc that gclife could not follow: one that is linked "
		          "in statically, or that a library called before gclife could step in.");
	model->counts = (struct counts){MAX(model->counts.born, model->final_counts.born),
	                                MAX(model->counts.gone, model->final_counts.gone),
	                                model->counts.disk_was_full ||
	                                        model->recording_flags & WIRE_RECORDING_DISK_FULL};
}

void audit(struct model *model)
{
	check_recordings(model);
	const struct counts unwritten = shortfall(model);
	process_audit_libgc(model);
	describe_window(model);
	count_losses(model, unwritten);
	count_missing_objects(model, unwritten);
	process_audit(model);
	FOR_EACH (struct process, process, model->processes)
		population_close(process->population);
}
