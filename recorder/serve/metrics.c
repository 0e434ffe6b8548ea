#include "metrics.h"

enum { SECOND_NS = 1000 * 1000 * 1000 };

struct writer {
	GString *out;
	const char *name; /* of the metric that was begun last */
};

static void begin(struct writer *writer, const char *name, const char *kind, const char *help)
{
	writer->name = name;
	g_string_append_printf(writer->out, "# HELP gclife_%s %s\n# TYPE gclife_%s %s\n", name,
	                       help, name, kind);
}

/* The format gives these three characters a meaning within a label's value. */
static void append_escaped(GString *out, const char *text)
{
	for (; *text; text++)
		if (strchr("\\\"\n", *text))
			g_string_append_c(g_string_append_c(out, '\\'),
			                  *text == '\n' ? 'n' : *text);
		else
			g_string_append_c(out, *text);
}

/* The user's locale may have a decimal comma. */
static const char *number_text(double number, char text[G_ASCII_DTOSTR_BUF_SIZE])
{
	return g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", number);
}

/* `label` may be null. */
static void put(struct writer *writer, const char *label, const char *text, double value)
{
	char number[G_ASCII_DTOSTR_BUF_SIZE];
	g_string_append_printf(writer->out, "gclife_%s", writer->name);
	if (label) {
		g_string_append_printf(writer->out, "{%s=\"", label);
		append_escaped(writer->out, text);
		g_string_append(writer->out, "\"}");
	}
	g_string_append_printf(writer->out, " %s\n", number_text(value, number));
}

static void put_single(struct writer *writer, const char *name, const char *help, double value)
{
	begin(writer, name, g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
	put(writer, NULL, NULL, value);
}

/* Until something shows what is alive, those metrics are absent, which differs from being 0. */
static void put_types(struct writer *writer, const struct totals *totals)
{
	static const struct {
		const char *name, *help;
		size_t offset;
		bool is_live;
	} metrics[] = {
	        {"live_bytes", "Bytes of the objects that the latest collection left.",
	         offsetof(struct type_figures, live_bytes), true},
	        {"live_objects", "Objects that the latest collection left.",
	         offsetof(struct type_figures, live), true},
	        {"allocated_bytes_total", "Bytes allocated since the recording began.",
	         offsetof(struct type_figures, born_bytes), false},
	        {"allocated_objects_total", "Objects allocated since the recording began.",
	         offsetof(struct type_figures, born), false},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
		if (metrics[i].is_live && !totals->knows_live)
			continue;
		begin(writer, metrics[i].name, metrics[i].is_live ? "gauge" : "counter",
		      metrics[i].help);
		FOR_EACH (const struct series, series, type_series_shown(totals->types))
			put(writer, "type", series->name,
			    round(G_STRUCT_MEMBER(double, &series->figures, metrics[i].offset)));
	}
}

static void put_memory(struct writer *writer, const struct scene *scene)
{
	begin(writer, "resident_bytes", "gauge", "Resident memory. The parts add up to the whole.");
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
		put(writer, "part", memory_part_name(part), (double)scene->memory[part]);
}

static void put_heap(struct writer *writer, const struct live_figures *figures)
{
	put_single(writer, "heap_bytes", "Size of libgc's heap after the latest collection.",
	           (double)figures->heap_size);
	put_single(writer, "heap_free_bytes",
	           "Free blocks in the heap after the latest collection.",
	           (double)figures->free_bytes);
	put_single(writer, "heap_unmapped_bytes", "Blocks that libgc has given back to the kernel.",
	           (double)figures->unmapped_bytes);
}

static void put_pauses(struct writer *writer, const struct live_figures *figures)
{
	uint64_t count = 0;
	begin(writer, "pause_seconds", "histogram", "Stops of the world for the collector.");
	writer->name = "pause_seconds_bucket";
	for (unsigned i = 0; i < LIVE_PAUSE_BUCKETS; i++) {
		char limit[G_ASCII_DTOSTR_BUF_SIZE];
		count += figures->pauses[i];
		put(writer, "le",
		    i + 1 < LIVE_PAUSE_BUCKETS
		            ? number_text((double)live_pause_limit(i) / SECOND_NS, limit)
		            : "+Inf",
		    (double)count);
	}
	writer->name = "pause_seconds_sum";
	put(writer, NULL, NULL, (double)figures->pause_ns / SECOND_NS);
	writer->name = "pause_seconds_count";
	put(writer, NULL, NULL, (double)count);
}

static void put_caveats(struct writer *writer, const struct scene *scene)
{
	begin(writer, "partial", "gauge",
	      "1 if the other metrics lack something, for this reason.");
	for (enum caveat caveat = 0; caveat < CAVEATS; caveat++) {
		if (caveat == CAVEAT_SAMPLED)
			begin(writer, "estimated", "gauge",
			      "1 if the counts of objects are estimates, for this reason.");
		put(writer, "reason", caveat_texts[caveat].reason, scene->caveats[caveat]);
	}
}

void metrics_write(const struct scene *scene, const struct totals *totals, GString *out)
{
	struct writer writer = {out, NULL};
	const struct live_figures *figures = &totals->figures;
	put_caveats(&writer, scene);
	put_single(&writer, "losses_total", "Times that records were lost on their way to gclife.",
	           (double)figures->losses);
	put_single(&writer, "processes", "Running processes whose objects are counted.",
	           totals->running);
	put_types(&writer, totals);
	if (scene->has_memory)
		put_memory(&writer, scene);
	if (figures->heap_size)
		put_heap(&writer, figures);
	put_single(&writer, "collections_total", "Collections since the recording began.",
	           (double)figures->collections);
	put_single(&writer, "collection_seconds_total", "Time spent in those collections.",
	           (double)figures->collector_ns / SECOND_NS);
	put_pauses(&writer, figures);
}
