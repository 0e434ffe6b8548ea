#include "survey.h"

#include "heap/answer.h"
#include "memory.h"
#include "model/found.h"
#include "text/text.h"

static const struct heap_survey *survey_of(const struct process *process)
{
	return process->found && process->found->has_survey ? &process->found->survey : NULL;
}

static uint64_t free_bytes(const struct heap_survey *survey)
{
	const uint64_t used = survey->live_bytes + survey->libgc_bytes + survey->garbage_bytes;
	return survey->heap_size - MIN(used, survey->heap_size);
}

static void append_heap(GString *text, const struct process *process,
                        const struct heap_survey *survey)
{
	g_autoptr(GString) line = g_string_new(NULL);
	if (process->model->processes->len > 1)
		g_string_append_printf(line, "in process %d, ", process->pid);
	g_string_append_printf(line,
	                       "%s%s, of which %s is the slots of live objects, %s is garbage or "
	                       "not yet swept, %s is free",
	                       text_bytes((double)survey->heap_size).text,
	                       process->found->is_alone ? "" : " at the last snapshot",
	                       text_bytes((double)survey->live_bytes).text,
	                       text_bytes((double)survey->garbage_bytes).text,
	                       text_bytes((double)free_bytes(survey)).text);
	g_string_append_printf(line, ", and %s is libgc's own.",
	                       text_bytes((double)survey->libgc_bytes).text);
	if (survey->unmapped_bytes)
		g_string_append_printf(line, " Another %s is given back to the system.",
		                       text_bytes((double)survey->unmapped_bytes).text);
	text_append_paragraph(text, "Heap: ", line->str);
}

void survey_append(GString *text, const struct model *model)
{
	FOR_EACH (const struct process, process, model->processes)
		if (survey_of(process))
			append_heap(text, process, survey_of(process));
}

json_t *survey_json(const struct process *process)
{
	const struct heap_survey *survey = survey_of(process);
	return survey ? json_pack("{sI sI sI sI sI sI sI}", "pause_ns", (json_int_t)survey->pause,
	                          "heap_bytes", (json_int_t)survey->heap_size, "live",
	                          (json_int_t)survey->live_bytes, "garbage",
	                          (json_int_t)survey->garbage_bytes, "free",
	                          (json_int_t)free_bytes(survey), "libgc",
	                          (json_int_t)survey->libgc_bytes, "unmapped",
	                          (json_int_t)survey->unmapped_bytes)
	              : NULL;
}

void survey_append_summary(GString *text, const struct holders *holders, unsigned most_types)
{
	const struct model *model = holders->why->model;
	const struct process *process = model->processes->pdata[0];
	const struct heap_survey *survey = survey_of(process);
	why_append_caveats(text, holders->why);
	text_append_name(text, process->program);
	g_string_append_printf(text, " (process %d): %s object%s alive (%s)", process->pid,
	                       text_count((double)holders->objects).text,
	                       text_plural((double)holders->objects),
	                       text_bytes((double)holders->bytes).text);
	if (survey && survey->pause)
		g_string_append_printf(text, "; it was stopped for %s",
		                       text_time(survey->pause).text);
	g_string_append_c(text, '\n');
	if (process->resident)
		memory_append_sample(text, &process->resident->latest);
	survey_append(text, model);
	holders_append_types(text, holders, most_types);
}
