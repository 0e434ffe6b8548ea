#include "finder.h"

#include "fleet.h"
#include "heap/choice.h"
#include "model/sums.h"

static const double least_share = 0.005; /* of anything that is worth acting on */

const char *finder_keep(struct finder *finder, GString *text)
{
	g_autoptr(GString) owned = text;
	return g_string_chunk_insert(finder->texts, owned->str);
}

const char *finder_phrase(struct finder *finder, const char *format, ...)
{
	GString *text = g_string_new(NULL);
	va_list arguments;
	va_start(arguments, format);
	g_string_vprintf(text, format, arguments);
	va_end(arguments);
	return finder_keep(finder, text);
}

const char *finder_amount(struct finder *finder, struct figure figure)
{
	return finder_phrase(finder, "%s%s", finder->report->sample ? "~" : "", figure.text);
}

const char *finder_bytes(struct finder *finder, double value)
{
	return finder_amount(finder, text_bytes(value));
}

const char *finder_counted(struct finder *finder, double count, const char *noun)
{
	return finder_phrase(finder, "%s %s%s", text_count(count).text, noun, text_plural(count));
}

const char *finder_site_and_type(struct finder *finder, const struct row *row)
{
	if (row->types->len != 1)
		return row->name;
	return finder_phrase(finder, "%s (%s)", row->name, (const char *)row->types->pdata[0]);
}

const char *finder_cure(const struct site *site, enum cure cure)
{
	return language_cure(site ? language_of_site(site) : &language_unknown, cure);
}

const char *finder_process_cure(const struct process *process, enum cure cure)
{
	return language_cure(process->language ? process->language : language_of_process(process),
	                     cure);
}

const char *finder_cure_for(struct finder *finder, const char *cure, const char *variable)
{
	GString *text = g_string_new(cure);
	g_string_replace(text, "$", variable, 0);
	return finder_keep(finder, text);
}

char *finder_command(const struct finder *finder, const char *start, const char *type)
{
	GString *text = g_string_append(g_string_new("gclife "), start);
	if (type && *type == '-')
		g_string_append(text, " --");
	for (char *const *folder = finder->folders; *folder; folder++)
		text_append_argument(g_string_append(text, **folder == '-' ? " ./" : " "), *folder);
	if (type)
		text_append_argument(g_string_append_c(text, ' '), type);
	return g_string_free(text, FALSE);
}

char *finder_why_command(const struct finder *finder, const struct process *process,
                         const struct snapshot *snapshot, const char *type)
{
	g_autoptr(GString) start = g_string_new("why");
	const struct chosen peak =
	        choice_make(process, &(struct why_choice){.which = SNAPSHOT_PEAK}, NULL,
	                    finder->report->symbols);
	unsigned index;
	if (process->model->processes->len > 1)
		g_string_append_printf(start, " --pid %d", process->pid);
	if (snapshot && (snapshot == peak.snapshot || snapshot->at_exit))
		g_string_append(start, snapshot == peak.snapshot ? " --snapshot peak"
		                                                 : " --snapshot exit");
	else if (snapshot && g_ptr_array_find(process->snapshots, snapshot, &index))
		g_string_append_printf(start, " --snapshot %u", index + 1);
	g_autofree char *folder = fleet_folder_of(process, finder->folders);
	struct finder on_host = *finder;
	on_host.folders = (char *[]){folder, NULL};
	return finder_command(folder ? &on_host : finder, start->str, type);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return MAX(a, b) - MIN(a, b);
}

char *finder_moment_command(const struct finder *finder, const struct process *process,
                            uint64_t time, double live_bytes, const char *type)
{
	const struct snapshot *nearest = NULL;
	if (!process->snapshots || finder->folders[1])
		return NULL;
	FOR_EACH (const struct snapshot, snapshot, process->snapshots) {
		double bytes = 0;
		FOR_EACH_ITEM (const double, own, snapshot->live_bytes)
			bytes += *own;
		if (bytes >= live_bytes / 2 && bytes <= live_bytes * 2 &&
		    (!nearest || distance(snapshot->time, time) < distance(nearest->time, time)))
			nearest = snapshot;
	}
	return nearest ? finder_why_command(finder, process, nearest, type) : NULL;
}

static bool has_several_lines(const struct part *part)
{
	for (struct site **site = part->sites; site < part->end; site++)
		if ((*site)->names->site != (*part->sites)->names->site)
			return true;
	return false;
}

char *finder_callers_command(const struct finder *finder, const struct part *part)
{
	const enum grouping shown = finder->report->grouping;
	const bool by_stack = part->process->stacks_by_id.count && shown != BY_STACK;
	if (!by_stack && (shown == BY_SITE || shown == BY_STACK || !has_several_lines(part)))
		return finder_page_command(finder);
	g_autofree char *escaped = g_regex_escape_string(part->row->name, -1),
	                *pattern = g_strconcat("^", escaped, "$", NULL);
	g_autoptr(GString) start =
	        g_string_new(by_stack ? "report --by stack --focus " : "report --by site --focus ");
	text_append_argument(start, pattern);
	return finder_command(finder, start->str, NULL);
}

char *finder_page_command(const struct finder *finder)
{
	return finder_command(finder, "export --format html -o gclife.html", NULL);
}

void finding_free(void *data)
{
	struct finding *finding = data;
	g_free(finding->sentence);
	g_free(finding->command);
	g_clear_pointer(&finding->hosts, g_ptr_array_unref);
	g_clear_pointer(&finding->folded, g_ptr_array_unref);
	g_free(finding);
}

static const char *whereabouts(struct finder *finder, const struct process *process)
{
	if (fleet_names_hosts(process->model) && *process->machine)
		return finder_phrase(finder, " This is process %d (%s) on %s.", process->pid,
		                     process->program, process->machine);
	return process->model->processes->len > 1
	               ? finder_phrase(finder, " This is process %d (%s).", process->pid,
	                               process->program)
	               : "";
}

void finder_add(struct finder *finder, const struct process *process, const char *sentence,
                struct finding finding)
{
	const struct model *model = finder->report->model;
	finding.pid = process->pid;
	finding.host = process->machine;
	finding.sentence =
	        g_strconcat(sentence, whereabouts(finder, process),
	                    model_is_complete(model) || (finding.kind == FINDING_GROWTH &&
	                                                 model_has_whole_live_bytes(model))
	                            ? ""
	                            : " The trace is incomplete, so this may be wrong.",
	                    NULL);
	finding.cost = finding.cost > 0 ? finding.cost : finding.stake.share;
	struct finding *copy = g_memdup2(&finding, sizeof finding);
	if (finding.is_always_shown || finding.stake.share >= least_share)
		g_ptr_array_add(finder->report->findings, copy);
	else
		finding_free(copy);
}

void portions_add(GHashTable **portions, const char *name, double amount)
{
	if (!*portions)
		*portions = sums_new();
	sums_add(*portions, name, amount);
}

/* Removes the largest entry and returns its name, or null if there is none. */
static const char *take_largest(GHashTable *portions, double *most, double *total)
{
	GHashTableIter each;
	void *name, *amount;
	const char *largest = NULL;
	*most = *total = 0;
	for (g_hash_table_iter_init(&each, portions);
	     g_hash_table_iter_next(&each, &name, &amount);) {
		const double own = *(double *)amount;
		*total += own;
		if (own > *most || (largest && own >= *most && strcmp(name, largest) < 0)) {
			*most = own;
			largest = name;
		}
	}
	g_hash_table_remove(portions, largest);
	return largest;
}

const char *finder_portions(struct finder *finder, GHashTable *portions, struct portion *largest)
{
	enum { SHOWN = 3, LEAST_PART = 25 };
	g_autoptr(GHashTable) owned = portions;
	GString *text = g_string_new(NULL);
	double whole = 0, most, rest;
	const char *name;
	if (largest)
		*largest = (struct portion){0};
	for (int i = 0; owned && i < SHOWN && (name = take_largest(owned, &most, &rest)); i++) {
		whole = MAX(whole, rest);
		if (!i && largest)
			*largest = (struct portion){name, most};
		if (!i || most * LEAST_PART >= whole)
			g_string_append_printf(text, "%s%s (%s)", i ? ", " : "", name,
			                       text_share(most, whole).text);
	}
	return finder_keep(finder, text);
}

uint64_t finder_moment(const struct finder *finder, uint64_t time)
{
	return time - MIN(time, finder->report->start);
}

void finder_for_each_part(struct finder *finder, enum grouping grouping, part_rule *rule,
                          void *data)
{
	const GPtrArray *rows = report_rows(finder->report, grouping);
	FOR_EACH (struct row, row, rows) {
		struct site **at = (struct site **)row->sites->pdata, **end = at + row->sites->len;
		while (at < end) {
			struct part part = {row, (*at)->process, at, at};
			while (at < end && (*at)->process == part.process)
				part.end = ++at;
			rule(finder, &part, data);
		}
	}
}
