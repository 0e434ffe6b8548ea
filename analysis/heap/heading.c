/* Says which snapshots were read, and what is wrong with them. */
#include "answer.h"
#include "model/found.h"
#include "model/summaries.h"
#include "text/json.h"
#include "text/text.h"

void why_append_moment(GString *text, const struct why *why)
{
	const struct chosen *chosen = why->chosen->pdata[0];
	const struct process *process = chosen->process;
	if (why->chosen->len > 1) {
		g_string_append_printf(text, "in the snapshots of %u processes", why->chosen->len);
		return;
	}
	if (process->found && process->found->is_alone)
		g_string_append(text, "in the snapshot of ");
	else if (chosen->snapshot->at_exit)
		g_string_append(text, "at the exit of ");
	else if (chosen->snapshot->time == process_start_time(process))
		g_string_append(text, "at the start of the recording of ");
	else
		g_string_append_printf(
		        text, "%s%s into the recording of ",
		        chosen->is_peak && chosen->snapshot->is_for_growth ? "near the peak, " : "",
		        text_time(chosen->snapshot->time - process_start_time(process)).text);
	text_append_name(text, process->program);
	g_string_append_printf(text, " (process %d", process->pid);
	if (process->snapshots->len > 1)
		g_string_append_printf(text, ", snapshot %u of %u", chosen->ordinal,
		                       process->snapshots->len);
	g_string_append_c(text, ')');
}

/* Explains why the snapshot of the exit was not the one chosen. */
static void append_reason(GString *text, const struct why *why)
{
	uint64_t at_exit = 0;
	bool has_exit = false;
	FOR_EACH (const struct chosen, chosen, why->chosen) {
		at_exit += chosen->bytes_at_exit;
		has_exit |= chosen->exit != NULL;
	}
	if (has_exit && why->choice.which == SNAPSHOT_BEST && !why_is_at_exit(why))
		g_string_append_printf(text,
		                       "That is when a snapshot had most. At the exit there were "
		                       "%s; --snapshot exit shows them.\n",
		                       text_bytes((double)at_exit).text);
}

void why_append_caveats(GString *text, const struct why *why)
{
	FOR_EACH (const char, problem, why->problems)
		text_append_paragraph(text, "INCOMPLETE: ", problem);
	FOR_EACH (const char, note, why->notes)
		text_append_paragraph(text, "Note: ", note);
}

void why_append_heading(GString *text, const struct why *why, struct amount asked)
{
	why_append_caveats(text, why);
	text_append_name(text, asked.name);
	g_string_append_printf(text, ": %s %s, %s, alive ", text_count((double)asked.objects).text,
	                       asked.objects == 1 ? "object" : "objects",
	                       text_bytes((double)asked.bytes).text);
	why_append_moment(text, why);
	g_string_append(text, ".\n");
	append_reason(text, why);
}

static json_t *snapshots_json(const struct why *why)
{
	json_t *array = json_array();
	FOR_EACH (const struct chosen, chosen, why->chosen) {
		const struct process *process = chosen->process;
		const struct snapshot *snapshot = chosen->snapshot;
		json_array_append_new(
		        array,
		        json_pack("{si ss sI sI sb sb sI sI}", "pid", process->pid, "program",
		                  process->program, "number", exact_number(chosen->ordinal),
		                  "taken", exact_number(process->snapshots->len), "at_exit",
		                  snapshot->at_exit, "at_peak", chosen->is_peak, "time_ns",
		                  exact_number(snapshot->time - process_start_time(process)),
		                  "pause_ns", exact_number(snapshot->pause)));
	}
	return array;
}

json_t *why_heading_json(const struct why *why)
{
	return json_pack("{sb so so so}", "complete", !why->problems->len, "problems",
	                 texts_json(why->problems), "notes", texts_json(why->notes), "snapshots",
	                 snapshots_json(why));
}
