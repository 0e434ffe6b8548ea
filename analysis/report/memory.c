#include "memory.h"

#include "model/found.h"
#include "text/json.h"
#include "text/text.h"

enum { MOMENTS_SHOWN = 4 };

static const char *const part_words[MEMORY_PARTS] = {
        "libgc's heap", "malloc", "stacks", "static data", "files", "gclife's own", "other"};

const struct process *memory_largest_process(const struct model *model)
{
	const struct process *largest = NULL;
	FOR_EACH (const struct process, process, model->processes)
		if (process->resident && (!largest || process->resident->peak.sample.peak >
		                                              largest->resident->peak.sample.peak))
			largest = process;
	return largest;
}

bool memory_is_whole(const struct process *process)
{
	const uint32_t flags = process->resident ? process->resident->latest.flags : 0;
	return flags & MEMORY_IS_LAST && !(flags & MEMORY_FROM_CORE);
}

static int largest_first(const void *left, const void *right, void *bytes)
{
	const uint64_t a = ((const uint64_t *)bytes)[*(const enum memory_part *)left],
	               b = ((const uint64_t *)bytes)[*(const enum memory_part *)right];
	return (a < b) - (a > b);
}

static void append_parts(GString *line, const struct memory_sample *sample)
{
	g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(enum memory_part));
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
		if (sample->bytes[part])
			g_array_append_val(parts, part);
	g_array_sort_with_data(parts, largest_first, (void *)sample->bytes);
	for (unsigned i = 0; i < parts->len; i++) {
		const enum memory_part part = g_array_index(parts, enum memory_part, i);
		g_string_append_printf(line, "%s %s %s", i ? "," : ":", part_words[part],
		                       text_bytes((double)sample->bytes[part]).text);
	}
	g_string_append_c(line, '.');
}

static void append_lacks(GString *line, uint32_t flags)
{
	if (flags & MEMORY_UNDIVIDED)
		g_string_append(
		        line, " Its pages were not read, so all but the files count as other. That "
		              "needs the permission to trace the process, and a moment's time.");
	if (flags & MEMORY_HEAP_UNKNOWN)
		g_string_append(line,
		                " The blocks of this libgc were not found, and count as other.");
	if (flags & MEMORY_MALLOC_UNKNOWN)
		g_string_append(
		        line,
		        " Its malloc is not the C library's, so that memory counts as other.");
	if (flags & MEMORY_FROM_CORE)
		g_string_append(
		        line, " A core file does not say what was resident. These are its writable "
		              "pages that hold data, without code and other files.");
}

static void append_earlier_peak(GString *line, uint64_t earlier, uint64_t shown)
{
	if (earlier > shown + shown / 20)
		g_string_append_printf(line, " Earlier in its life it had up to %s.",
		                       text_bytes((double)earlier).text);
}

void memory_append_sample(GString *text, const struct memory_sample *sample)
{
	g_autoptr(GString) line =
	        g_string_new(text_bytes((double)memory_sample_total(sample)).text);
	append_parts(line, sample);
	append_lacks(line, sample->flags);
	append_earlier_peak(line, sample->earlier_peak, memory_sample_total(sample));
	text_append_paragraph(text, "Resident: ", line->str);
}

static uint64_t moment_of(const struct report *report, const struct memory_sample *sample)
{
	return MIN(sample->time - MIN(sample->time, report->start), report->duration);
}

static void append_doubts(GString *line, const struct process *process)
{
	const struct resident *resident = process->resident;
	unsigned lacking = 0;
	if (resident->peak.estimated_bytes > resident->peak.sample.peak / 20 &&
	    !(resident->peak.sample.flags & MEMORY_UNDIVIDED))
		g_string_append_printf(line,
		                       " The peak fell between two samples, so the parts of %s of "
		                       "it are estimated.",
		                       text_bytes((double)resident->peak.estimated_bytes).text);
	if (!memory_is_whole(process) && !(resident->latest.flags & MEMORY_FROM_CORE))
		g_string_append(
		        line, " There is no sample from its very end, so the peak may be higher.");
	FOR_EACH (const struct process, other, process->model->processes)
		lacking += other != process && !memory_is_whole(other);
	if (lacking)
		g_string_append_printf(line, " The peak of %u other process%s is not known.",
		                       lacking, lacking == 1 ? "" : "es");
}

void memory_append_peak(GString *text, const struct report *report)
{
	const struct process *process = memory_largest_process(report->model);
	if (!process) {
		text_append_paragraph(text, "Resident: ", "not sampled in this trace.");
		return;
	}
	const struct memory_sample *peak = &process->resident->peak.sample;
	g_autoptr(GString) line = g_string_new(text_bytes((double)peak->peak).text);
	if (!model_is_only_snapshots(report->model))
		g_string_append_printf(line, " at the most, after %s",
		                       text_time(moment_of(report, peak)).text);
	if (report->model->processes->len > 1) {
		g_string_append_printf(line, ", in the largest process, %d (", process->pid);
		text_append_name(line, process->program);
		g_string_append_c(line, ')');
	}
	append_parts(line, peak);
	append_lacks(line, peak->flags);
	append_earlier_peak(line, process->resident->earlier_peak, peak->peak);
	append_doubts(line, process);
	text_append_paragraph(text, "Resident: ", line->str);
}

/*
 * Returns a new array with the first sample, the peak, the last sample, and between them the
 * largest of each equal stretch of time, so that there are about `most`.
 */
static GArray *choose_samples(const struct resident *resident, unsigned most)
{
	const struct memory_sample *first = (const void *)resident->samples->data,
	                           *last = first + resident->samples->len - 1,
	                           *peak = &resident->peak.sample;
	const uint64_t width = (last->time - first->time) / (most - 2) + 1;
	GArray *chosen = g_array_new(FALSE, FALSE, sizeof *first);
	bool has_peak = false;
	for (const struct memory_sample *sample = first; sample <= last; sample++) {
		const bool is_peak = !has_peak && sample->time >= peak->time;
		const struct memory_sample *shown = is_peak ? peak : sample;
		struct memory_sample *previous =
		        chosen->len > 1
		                ? &g_array_index(chosen, struct memory_sample, chosen->len - 1)
		                : NULL;
		has_peak |= is_peak;
		if (!previous || sample == last ||
		    (previous->time - first->time) / width != (shown->time - first->time) / width)
			g_array_append_vals(chosen, shown, 1);
		else if (memory_sample_total(shown) > memory_sample_total(previous))
			*previous = *shown;
	}
	return chosen;
}

void memory_append_table(GString *text, const struct report *report)
{
	const struct process *process = memory_largest_process(report->model);
	if (!process || process->resident->samples->len < 2)
		return;
	g_autoptr(GArray) samples = choose_samples(process->resident, MOMENTS_SHOWN + 1);
	struct table table =
	        table_new((const char *const[]){"heap", "malloc", "stacks", "static", "files",
	                                        "gclife", "other", "resident", "at", NULL});
	FOR_EACH_ITEM (const struct memory_sample, sample, samples) {
		for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
			table_add(&table, text_bytes((double)sample->bytes[part]).text);
		table_add(&table, text_bytes((double)memory_sample_total(sample)).text);
		table_add(&table, text_time(moment_of(report, sample)).text);
	}
	table_finish(&table, g_string_append_c(text, '\n'));
}

static json_t *parts_json(const struct memory_sample *sample)
{
	json_t *parts = json_object();
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
		json_object_set_new(parts, memory_part_name(part),
		                    json_integer((json_int_t)sample->bytes[part]));
	return parts;
}

json_t *memory_json_of_process(const struct process *process)
{
	const struct resident *resident = process ? process->resident : NULL;
	if (!resident)
		return json_null();
	const uint32_t flags = resident->peak.sample.flags;
	return json_pack(
	        "{sI so sI sI sI sb sb}", "peak_rss_bytes", (json_int_t)resident->peak.sample.peak,
	        "at_peak", parts_json(&resident->peak.sample), "estimated_bytes",
	        (json_int_t)resident->peak.estimated_bytes, "peak_without_gclife_bytes",
	        (json_int_t)resident->own_peak, "earlier_peak_bytes",
	        (json_int_t)resident->earlier_peak, "complete", memory_is_whole(process), "divided",
	        !(flags & (MEMORY_UNDIVIDED | MEMORY_HEAP_UNKNOWN | MEMORY_MALLOC_UNKNOWN)));
}

json_t *memory_json(const struct report *report, unsigned most_samples)
{
	const struct process *process = memory_largest_process(report->model);
	json_t *object = memory_json_of_process(process);
	if (!process)
		return object;
	g_autoptr(GArray) samples = choose_samples(process->resident, most_samples);
	json_t *list = json_array();
	FOR_EACH_ITEM (const struct memory_sample, sample, samples) {
		json_t *item = parts_json(sample);
		json_object_set_new(item, "at_ns",
		                    json_integer((json_int_t)moment_of(report, sample)));
		json_object_set_new(item, "rss_bytes",
		                    json_integer((json_int_t)memory_sample_total(sample)));
		json_array_append_new(list, item);
	}
	bool is_whole = model_is_complete(report->model);
	FOR_EACH (const struct process, other, report->model->processes)
		is_whole &= memory_is_whole(other);
	json_object_update_new(
	        object, json_pack("{si sI sb so}", "pid", process->pid, "peak_at_ns",
	                          (json_int_t)moment_of(report, &process->resident->peak.sample),
	                          "complete", is_whole, "samples", list));
	return object;
}
