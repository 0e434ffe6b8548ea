#include "watch.h"

#include "format/wire.h"
#include "glimpse.h"
#include "names/names.h"
#include "text/text.h"

/* Rates are averaged over the last MOMENTS updates. */
enum { MOMENTS = 8, SECOND = 1000 * 1000 * 1000 };

struct amounts {
	double born, gone, bytes; /* since the watch began */
	double live_bytes, kept_bytes;
};

struct line {
	const char *name;
	double kept_bytes; /* live after the latest full collection whose deaths were all read */
	struct amounts at[MOMENTS]; /* the latest first */
};

struct watch {
	struct model *model;
	const struct process *process; /* the latest process, since exec starts a new one */
	struct symbols *symbols;
	GPtrArray *lines;
	GHashTable *by_identity;
	uint64_t times[MOMENTS];
	GVariant *older, *first_older; /* the latest glimpse and the first, or null */
	gint64 older_time;
	unsigned swept; /* the collection that `kept_bytes` is of */
};

void watch_free(struct watch *watch)
{
	symbols_free(watch->symbols);
	g_hash_table_unref(watch->by_identity);
	g_ptr_array_unref(watch->lines);
	g_clear_pointer(&watch->first_older, g_variant_unref);
	g_clear_pointer(&watch->older, g_variant_unref);
	g_free(watch);
}

static struct line *line_of(struct watch *watch, struct site *site)
{
	const void *identity = names_type_identity(watch->symbols, site);
	struct line *line =
	        site->observed ? site->observed : g_hash_table_lookup(watch->by_identity, identity);
	if (!line) {
		line = g_new0(struct line, 1);
		g_ptr_array_add(watch->lines, line);
		g_hash_table_insert(watch->by_identity, (void *)identity, line);
	}
	if (g_hash_table_lookup(watch->by_identity, identity) == line)
		line->name = names_type(watch->symbols, site);
	return site->observed = line;
}

static void add_amounts(struct amounts *sum, struct amounts more)
{
	*sum = (struct amounts){sum->born + more.born, sum->gone + more.gone,
	                        sum->bytes + more.bytes, sum->live_bytes + more.live_bytes,
	                        sum->kept_bytes + more.kept_bytes};
}

/* Sorts by the bytes live after the last collection, which are steadier than the current bytes. */
static int most_kept_first(const void *left, const void *right)
{
	const struct line *a = left, *b = right;
	if (a->at->kept_bytes != b->at->kept_bytes)
		return a->at->kept_bytes > b->at->kept_bytes ? -1 : 1;
	if (a->at->bytes != b->at->bytes)
		return a->at->bytes > b->at->bytes ? -1 : 1;
	return strcmp(a->name, b->name);
}

static void age(struct watch *watch, uint64_t time)
{
	for (unsigned i = MOMENTS - 1; i > 0; i--)
		watch->times[i] = watch->times[0] ? watch->times[i - 1] : time;
	watch->times[0] = time;
	FOR_EACH (struct line, line, watch->lines) {
		memmove(line->at + 1, line->at, sizeof line->at - sizeof *line->at);
		line->at[0] = (struct amounts){0};
	}
}

static void follow_latest_process(struct watch *watch)
{
	const GPtrArray *processes = watch->model->processes;
	if (!processes->len || watch->process == processes->pdata[processes->len - 1])
		return;
	watch->process = processes->pdata[processes->len - 1];
	watch->swept = 0;
	if (processes->len > 1) /* an exec has ended the older objects */
		g_clear_pointer(&watch->older, g_variant_unref);
	g_hash_table_remove_all(watch->by_identity);
	g_ptr_array_set_size(watch->lines, 0);
}

/*
 * Runs only when a collection's deaths are all read. A read of the trace may end between a
 * collection and its deaths, and at that point every object would seem to have survived.
 */
static void note_kept(void *data, const struct process *process)
{
	struct watch *watch = data;
	const unsigned latest = process->collections->len;
	follow_latest_process(watch);
	if (process != watch->process || watch->swept == latest ||
	    process_collection(process, latest)->is_partial)
		return;
	watch->swept = latest;
	FOR_EACH (struct line, line, watch->lines)
		line->kept_bytes = 0;
	FOR_EACH (struct site, site, process->sites)
		if (site->figures->tally.born > 0)
			line_of(watch, site)->kept_bytes += trend_left(site);
}

static void note_kept_at_next(void *watch, const struct process *process,
                              G_GNUC_UNUSED uint64_t next)
{
	note_kept(watch, process);
}

struct watch *watch_new(struct model *model, symbols_unmangle *unmangle)
{
	const struct watch watch = {.model = model,
	                            .symbols = symbols_new(model, unmangle),
	                            .lines = g_ptr_array_new_with_free_func(g_free),
	                            .by_identity = g_hash_table_new(g_str_hash, g_str_equal)};
	model->interests.objects =
	        (struct object_observer){.settled = note_kept_at_next,
	                                 .swept = note_kept,
	                                 .data = g_memdup2(&watch, sizeof watch)};
	return model->interests.objects.data;
}

void watch_update(struct watch *watch, uint64_t time)
{
	age(watch, time);
	follow_latest_process(watch);
	if (!watch->process)
		return;
	FOR_EACH (struct site, site, watch->process->sites)
		if (site->figures->tally.born > 0)
			add_amounts(line_of(watch, site)->at,
			            (struct amounts){site->figures->tally.born,
			                             site->figures->tally.died +
			                                     site->figures->tally.freed,
			                             site->figures->tally.bytes,
			                             site->figures->trend.live.bytes, 0});
	FOR_EACH (struct line, line, watch->lines)
		line->at->kept_bytes = line->kept_bytes;
}

void watch_set_older(struct watch *watch, GVariant *glimpse, gint64 time)
{
	if (!watch->older) {
		g_clear_pointer(&watch->first_older, g_variant_unref);
		watch->first_older = g_variant_ref(glimpse);
	}
	g_clear_pointer(&watch->older, g_variant_unref);
	watch->older = g_variant_ref(glimpse);
	watch->older_time = time;
}

static struct line line_for_older(GVariant *glimpse)
{
	g_autoptr(GArray) types = glimpse_types(glimpse);
	struct line line = {.name = "(older objects)"};
	FOR_EACH_ITEM (const struct glimpsed_type, type, types)
		for (unsigned i = 0; i < MOMENTS; i++)
			add_amounts(&line.at[i],
			            (struct amounts){.born = (double)type->objects,
			                             .live_bytes = (double)type->bytes,
			                             .kept_bytes = (double)type->bytes});
	return line;
}

/* Returns a new array of copies of the lines, with one for the older objects, in their order. */
static GArray *lines_to_show(const struct watch *watch)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct line));
	const struct line older = watch->older ? line_for_older(watch->older) : (struct line){0};
	FOR_EACH (const struct line, line, watch->lines)
		g_array_append_vals(lines, line, 1);
	if (older.at->born > 0)
		g_array_append_val(lines, older);
	g_array_sort(lines, most_kept_first);
	return lines;
}

static struct line sum_from(const GArray *lines, unsigned first)
{
	struct line sum = {0};
	for (unsigned i = first; i < lines->len; i++)
		for (unsigned j = 0; j < MOMENTS; j++)
			add_amounts(&sum.at[j], g_array_index(lines, struct line, i).at[j]);
	return sum;
}

static uint64_t span_of(const struct watch *watch)
{
	return watch->times[0] - watch->times[MOMENTS - 1];
}

static double per_second(const struct watch *watch, double change)
{
	return span_of(watch) ? change * SECOND / (double)span_of(watch) : 0;
}

static void add_figure(struct table *table, const struct watch *watch, struct figure figure)
{
	g_autofree char *cell =
	        g_strconcat(watch->process && watch->process->sample ? "~" : "", figure.text, NULL);
	table_add(table, cell);
}

static void add_line(struct table *table, const struct watch *watch, const struct line *line,
                     const char *name)
{
	const struct amounts *now = line->at, *then = line->at + MOMENTS - 1;
	g_autoptr(GString) shown = g_string_new(NULL);
	add_figure(table, watch, text_count(now->born - now->gone));
	add_figure(table, watch, text_bytes(MAX(now->live_bytes, 0)));
	add_figure(table, watch, text_bytes(MAX(now->kept_bytes, 0)));
	add_figure(table, watch, text_count(per_second(watch, now->born - then->born)));
	add_figure(table, watch, text_count(per_second(watch, now->gone - then->gone)));
	add_figure(table, watch, text_bytes(per_second(watch, now->bytes - then->bytes)));
	text_append_name(shown, name);
	table_add(table, shown->str);
}

static void append_table(GString *text, const struct watch *watch, unsigned most_rows)
{
	struct table table = table_new((const char *[]){"live", "live bytes", "kept", "born/s",
	                                                "gone/s", "bytes/s", "type", NULL});
	table.is_compact = true;
	g_autoptr(GArray) lines = lines_to_show(watch);
	const unsigned count = lines->len, shown = count <= most_rows ? count : most_rows - 1;
	const struct line total = sum_from(lines, 0), rest = sum_from(lines, shown);
	g_autofree char *others = g_strdup_printf("(%u more)", count - shown);
	add_line(&table, watch, &total, "(all)");
	for (unsigned i = 0; i < shown; i++) {
		const struct line *line = &g_array_index(lines, struct line, i);
		add_line(&table, watch, line, line->name);
	}
	if (shown < count)
		add_line(&table, watch, &rest, others);
	table_finish(&table, text);
}

static void append_pauses(GString *text, const struct watch *watch)
{
	const struct process *process = watch->process;
	const struct collection *last = NULL;
	uint64_t count = 0, longest = 0, recent = 0, paused = 0;
	for (unsigned i = 1; i <= process->collections->len; i++) {
		if (process_collection(process, i)->census)
			continue;
		last = process_collection(process, i);
		count++;
		recent += last->time > watch->times[MOMENTS - 1];
	}
	FOR_EACH_ITEM (const struct pause, pause, process->pauses) {
		longest = MAX(longest, pause->length);
		paused += pause->time > watch->times[MOMENTS - 1] ? pause->length : 0;
	}
	if (!last) {
		g_string_append(text, "No collection yet.\n");
		return;
	}
	g_string_append_printf(text,
	                       "Collections: %s, now %.1f a second. Heap: %s.\nPauses: last %s, "
	                       "longest %s, now %.1f%% of the time.\n",
	                       text_count((double)count).text, per_second(watch, (double)recent),
	                       text_bytes((double)last->heap_size).text,
	                       text_time(last->pause).text, text_time(longest).text,
	                       100 * per_second(watch, (double)paused) / SECOND);
}

static const char *fault_of(const struct watch *watch)
{
	const struct process *process = watch->process;
	const struct model *model = watch->model;
	if (model->problems->len || model->discarded_events || model->discarded_packets ||
	    process->missing_packets)
		return "records came faster than they could be read, and some were lost.";
	if (!process->started)
		return "another session was recording the process already.";
	return process->contradictions ? "records are missing or damaged." : NULL;
}

/* The table gets at most half of the lines that are left. If those are too few, it is left out. */
static char *older_text(const struct watch *watch, unsigned lines_left)
{
	enum { FIXED_LINES = 4, FEWEST_ROWS = 2 };
	GString *text = g_string_new(NULL);
	if (!watch->older || lines_left / 2 < FIXED_LINES + FEWEST_ROWS ||
	    line_for_older(watch->older).at->born < 1)
		return g_string_free(text, FALSE);
	g_string_printf(
	        text, "\nThe older objects, as a snapshot found them %" G_GINT64_FORMAT " s ago:\n",
	        (g_get_monotonic_time() - watch->older_time) / G_USEC_PER_SEC);
	glimpse_append_table(text, watch->older, watch->first_older, lines_left / 2 - FIXED_LINES);
	return g_string_free(text, FALSE);
}

char *watch_text(const struct watch *watch, unsigned most_lines)
{
	const struct process *process = watch->process;
	GString *text = g_string_new(process ? NULL : "It has allocated nothing in that time.\n");
	if (process && fault_of(watch))
		g_string_append_printf(text, "INCOMPLETE: %s\n", fault_of(watch));
	if (watch->older)
		glimpse_append_problems(text, watch->older);
	else if (!process || process->start_flags & WIRE_START_LATE)
		g_string_append(text, "Objects born earlier are not counted.\n");
	if (process)
		append_pauses(text, watch);
	if (!process && !watch->older)
		return g_string_free(text, FALSE);
	unsigned used =
	        text_count_lines(g_string_append_c(text, '\n')->str) + 2; /* headings and total */
	g_autofree char *older = older_text(watch, most_lines - MIN(used, most_lines));
	used += text_count_lines(older);
	append_table(text, watch, MAX(most_lines, used + 1) - used);
	return g_string_free(g_string_append(text, older), FALSE);
}
