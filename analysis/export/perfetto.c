/* The Trace Event format, which Perfetto and chrome://tracing read. */
#include "calls/calls.h"
#include "export.h"
#include "model/found.h"
#include "names/homonyms.h"
#include "spans.h"
#include "text/json.h"
#include "text/text.h"
#include "type_curves.h"

/* Linux hands out no pid or thread id from here on. */
enum { FIRST_FREE_ID = 1 << 22 };

/* Events are written one by one, because a tree of a million would take a gigabyte. */
struct writer {
	GString *out;
	const struct report *report;
	GHashTable *pids; /* by process */
	unsigned events;
	int last_id;
};

static int append_text(const char *text, size_t size, void *out)
{
	text_append_json(out, text, size);
	return 0;
}

static void dump(struct writer *writer, json_t *value)
{
	json_dump_callback(value, append_text, writer->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
	json_decref(value);
}

static int pid_of(const struct writer *writer, const struct process *process)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(writer->pids, process));
}

static void add(struct writer *writer, const struct process *process, json_t *event)
{
	json_object_set_new(event, "pid", json_integer(pid_of(writer, process)));
	g_string_append(writer->out, writer->events++ ? ",\n" : "\n");
	dump(writer, event);
}

static double microseconds(uint64_t from, uint64_t to)
{
	return (double)(to - MIN(from, to)) / 1000;
}

static double moment(const struct writer *writer, uint64_t time)
{
	return microseconds(writer->report->start, time);
}

static void add_counter(struct writer *writer, const struct process *process, uint64_t time,
                        const char *name, double bytes)
{
	add(writer, process,
	    json_pack("{ss ss sf s{sI}}", "ph", "C", "name", name, "ts", moment(writer, time),
	              "args", "bytes", whole_number(bytes)));
}

static void add_collection(struct writer *writer, const struct process *process, int track,
                           const struct collection *collection)
{
	add(writer, process,
	    json_pack("{ss ss ss si sf sf s{sI sI}}", "ph", "X", "cat", "gc", "name",
	              collection->census ? "census" : "pause", "tid", track, "ts",
	              moment(writer, collection->time), "dur", microseconds(0, collection->pause),
	              "args", "collection", (json_int_t)collection->number, "duration_ns",
	              (json_int_t)collection->duration));
	add_counter(writer, process, collection->time, "live", collection->live_bytes);
	add_counter(writer, process, collection->time, "allocated", collection->allocated);
	add_counter(writer, process, collection->time, "heap", (double)collection->heap_size);
}

/*
 * Adds the earlier pauses of incremental collections. The last pause is shown with its collection.
 */
static void add_earlier_stops(struct writer *writer, const struct process *process, int track)
{
	FOR_EACH_ITEM (const struct pause, pause, process->pauses)
		if (pause->collection > process->collections->len ||
		    process_collection(process, pause->collection)->time != pause->time)
			add(writer, process,
			    json_pack("{ss ss ss si sf sf s{sI}}", "ph", "X", "cat", "gc", "name",
			              "pause", "tid", track, "ts", moment(writer, pause->time),
			              "dur", microseconds(0, pause->length), "args", "collection",
			              (json_int_t)pause->collection));
}

static double peak_bytes_of(const struct process *process)
{
	double bytes = 0;
	FOR_EACH (const struct site, site, process->sites)
		bytes += site->figures->tally.peak_bytes;
	return bytes;
}

/* Perfetto makes a track of each argument of a counter. */
static void add_largest_types(struct writer *writer, const struct process *process)
{
	struct type_curves curves = type_curves_of(writer->report->symbols, process);
	FOR_EACH_ITEM (const struct type_moment, point, curves.moments) {
		json_t *types = json_object();
		for (unsigned i = 0; i < curves.count; i++)
			json_object_set_new(types, curves.names[i],
			                    json_integer(whole_number(point->bytes[i])));
		add(writer, process,
		    json_pack("{ss ss sf so}", "ph", "C", "name", "live by type", "ts",
		              moment(writer, point->time), "args", types));
	}
	g_array_unref(curves.moments);
}

static void add_process(struct writer *writer, const struct process *process)
{
	const char *warning = export_warning(writer->report);
	const int track = ++writer->last_id;
	g_autoptr(GString) name = g_string_new(warning);
	g_string_append_printf(name, "%s%s", warning ? " " : "", process->program);
	if (pid_of(writer, process) != process->pid)
		g_string_append_printf(name, " (%s %d)", process->machine, process->pid);
	add(writer, process,
	    json_pack("{ss ss s{ss}}", "ph", "M", "name", "process_name", "args", "name",
	              name->str));
	add(writer, process,
	    json_pack("{ss ss si s{ss}}", "ph", "M", "name", "thread_name", "tid", track, "args",
	              "name", "collections"));
	add_earlier_stops(writer, process, track);
	for (unsigned i = 1; i <= process->collections->len; i++)
		add_collection(writer, process, track, process_collection(process, i));
	if (process->found && process->found->is_alone) {
		const struct heap_survey *survey = &process->found->survey;
		add_counter(writer, process, survey->time, "live", found_bytes(process));
		add_counter(writer, process, survey->time, "heap", (double)survey->heap_size);
	}
	add_largest_types(writer, process);
	if (process->peak.time)
		add(writer, process,
		    json_pack("{ss ss ss si sf s{sI}}", "ph", "i", "s", "t", "name", "peak", "tid",
		              track, "ts", moment(writer, process->peak.time), "args", "peak_bytes",
		              whole_number(peak_bytes_of(process))));
}

static void add_call(struct writer *writer, const struct span *span)
{
	const uint64_t end = span->end ? span->end : span->process->last_time;
	const char *label = span->function->homonym ? homonym_name(span->function->homonym) : NULL;
	const bool has_prefix = label && homonyms_plain(span->process->model, label) != label;
	json_t *event = json_pack("{ss ss ss sI sf sf}", "ph", "X", "cat", span->function->module,
	                          "name", has_prefix ? label : span->function->name, "tid",
	                          (json_int_t)span->thread, "ts", moment(writer, span->start),
	                          "dur", microseconds(span->start, end));
	if (!span->end)
		json_object_set_new(event, "args", json_pack("{sb}", "unfinished", true));
	add(writer, span->process, event);
}

/* Processes on two machines, or far apart in time, may share a pid. */
static void number_processes(struct writer *writer)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	FOR_EACH (struct process, process, writer->report->model->processes) {
		const bool is_free = process->pid > 0 && process->pid < FIRST_FREE_ID &&
		                     g_hash_table_add(taken, GINT_TO_POINTER(process->pid));
		g_hash_table_insert(writer->pids, process,
		                    GINT_TO_POINTER(is_free ? process->pid : ++writer->last_id));
	}
}

/* Adds each caveat as a mark across the whole view. */
static void add_caveats(struct writer *writer)
{
	g_auto(GStrv) caveats = export_caveats(writer->report);
	for (char **caveat = caveats; *caveat; caveat++)
		add(writer, writer->report->model->processes->pdata[0],
		    json_pack("{ss ss ss si}", "ph", "i", "s", "g", "name", *caveat, "ts", 0));
}

static void write_perfetto(struct exporter *exporter, GString *out)
{
	const struct spans *spans = exporter->spans;
	const struct model *model = exporter->model;
	g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
	struct writer writer = {out, exporter->report, pids, 0, FIRST_FREE_ID};
	if (spans->left_out)
		model_say(model->problems,
		          "Only the first %s call%s shown, and %s more %s left out. "
		          "--max-calls raises that limit.",
		          text_count(spans->most).text, spans->most == 1 ? " is" : "s are",
		          text_count((double)spans->left_out).text,
		          spans->left_out == 1 ? "is" : "are");
	number_processes(&writer);
	g_string_append(out, "{\"traceEvents\":[");
	FOR_EACH (struct process, process, model->processes)
		add_process(&writer, process);
	add_caveats(&writer);
	for (unsigned i = 0; i < spans->kept->len; i++)
		add_call(&writer, &g_array_index(spans->kept, struct span, i));
	g_string_append(out, "\n],\"otherData\":");
	dump(&writer, json_pack("{sb sb so so}", "complete", model_is_complete(model), "estimated",
	                        exporter->report->sample != 0, "problems",
	                        texts_json(model->problems), "notes", texts_json(model->notes)));
	g_string_append(out, "}\n");
}

static void prepare_perfetto(struct exporter *exporter, struct interests *interests)
{
	exporter->spans = spans_new(exporter->most_calls, &interests->calls);
}

const struct format perfetto_format = {"perfetto", prepare_perfetto, write_perfetto, NULL};
