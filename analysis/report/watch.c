#include "watch.h"

#include "rows.h"
#include "text.h"
#include "trace/wire.h"

/* Rates are taken over the last of this many updates. */
enum { MOMENTS = 8, SECOND = 1000 * 1000 * 1000 };

struct amounts {
	double born, gone, bytes; /* since the watch began */
	double live_bytes, kept_bytes;
};

struct line {
	char *name;
	struct amounts at[MOMENTS]; /* the latest first */
};

struct watch {
	struct model *model;
	const struct process *process; /* the latest: after exec there is another */
	struct symbols *symbols;
	GPtrArray *lines;
	GHashTable *by_name;
	uint64_t times[MOMENTS];
};

static void line_free(void *line)
{
	g_free(((struct line *)line)->name);
	g_free(line);
}

struct watch *watch_new(struct model *model, symbols_unmangle *unmangle)
{
	const struct watch watch = {.model = model,
	                            .symbols = symbols_new(model, unmangle),
	                            .lines = g_ptr_array_new_with_free_func(line_free),
	                            .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
	return g_memdup2(&watch, sizeof watch);
}

void watch_free(struct watch *watch)
{
	symbols_free(watch->symbols);
	g_hash_table_unref(watch->by_name);
	g_ptr_array_unref(watch->lines);
	g_free(watch);
}

static char *name_of(struct watch *watch, const struct site *site)
{
	if (*site->type || *site->place)
		return g_strdup(*site->type ? site->type : site->place);
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct location));
	GString *name = g_string_new(NULL);
	symbols_locate(watch->symbols, site->caller, site->host, frames);
	location_append(name, &g_array_index(frames, struct location, 0));
	return g_string_free(name, FALSE);
}

static struct line *line_of(struct watch *watch, struct site *site)
{
	if (site->observed)
		return site->observed;
	g_autofree char *name = name_of(watch, site);
	struct line *line = g_hash_table_lookup(watch->by_name, name);
	if (!line) {
		line = g_new0(struct line, 1);
		line->name = g_steal_pointer(&name);
		g_ptr_array_add(watch->lines, line);
		g_hash_table_insert(watch->by_name, line->name, line);
	}
	return site->observed = line;
}

static void add_amounts(struct amounts *sum, struct amounts more)
{
	*sum = (struct amounts){sum->born + more.born, sum->gone + more.gone,
	                        sum->bytes + more.bytes, sum->live_bytes + more.live_bytes,
	                        sum->kept_bytes + more.kept_bytes};
}

/* By what the last collection left, which moves less than what is waiting for the next. */
static int most_kept_first(const void *left, const void *right)
{
	const struct line *a = *(struct line *const *)left, *b = *(struct line *const *)right;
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

void watch_update(struct watch *watch, uint64_t time)
{
	const GPtrArray *processes = watch->model->processes;
	age(watch, time);
	if (!processes->len)
		return;
	if (watch->process != processes->pdata[processes->len - 1]) {
		watch->process = processes->pdata[processes->len - 1];
		g_hash_table_remove_all(watch->by_name);
		g_ptr_array_set_size(watch->lines, 0);
	}
	FOR_EACH (struct site, site, watch->process->sites)
		if (site->tally.born > 0)
			add_amounts(line_of(watch, site)->at,
			            (struct amounts){site->tally.born,
			                             site->tally.died + site->tally.freed,
			                             site->tally.bytes, site->trend.bytes,
			                             trend_left(site)});
	g_ptr_array_sort(watch->lines, most_kept_first);
}

static struct line sum_from(const struct watch *watch, unsigned first)
{
	struct line sum = {0};
	for (unsigned i = first; i < watch->lines->len; i++)
		for (unsigned j = 0; j < MOMENTS; j++)
			add_amounts(&sum.at[j], ((struct line *)watch->lines->pdata[i])->at[j]);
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
	g_autofree char *cell = g_strconcat(watch->process->sample ? "~" : "", figure.text, NULL);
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
	const unsigned count = watch->lines->len,
	               shown = count <= most_rows ? count : most_rows - 1;
	const struct line total = sum_from(watch, 0), rest = sum_from(watch, shown);
	g_autofree char *others = g_strdup_printf("(%u more)", count - shown);
	add_line(&table, watch, &total, "(all)");
	for (unsigned i = 0; i < shown; i++) {
		const struct line *line = watch->lines->pdata[i];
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
		longest = MAX(longest, last->pause);
		recent += last->time > watch->times[MOMENTS - 1];
		paused += last->time > watch->times[MOMENTS - 1] ? last->pause : 0;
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

static unsigned count_lines(const GString *text)
{
	unsigned count = 0;
	for (const char *at = text->str; (at = strchr(at, '\n')); at++)
		count++;
	return count;
}

char *watch_text(const struct watch *watch, unsigned most_lines)
{
	if (!watch->process)
		return g_strdup("It has allocated nothing in that time.\n");
	GString *text = g_string_new(NULL);
	if (fault_of(watch))
		g_string_append_printf(text, "INCOMPLETE: %s\n", fault_of(watch));
	if (watch->process->start_flags & WIRE_START_LATE)
		g_string_append(text, "Objects born earlier are not counted.\n");
	append_pauses(text, watch);
	const unsigned used =
	        count_lines(g_string_append_c(text, '\n')) + 2; /* headings and total */
	append_table(text, watch, MAX(most_lines, used + 1) - used);
	return g_string_free(text, FALSE);
}
