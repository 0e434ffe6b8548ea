#include "kept.h"

#include "compressed.h"
#include "model/summaries.h"
#include "model/tape.h"
#include "process_filter.h"
#include "replay.h"
#include "stored.h"
#include "text/text.h"
#include "traces.h"

#define OTHER_SITES "(other sites)"

struct kept {
	/* The plain bytes of each file. They are read at once, since a recorder may replace them.
	 */
	GPtrArray *summaries, *snapshots;
	bool has_begun;
	struct event event; /* has the trace's machine and clock */
};

struct cursor_in_file {
	const uint8_t *at, *end;
	struct stored entry;
	struct summary_head head;
};

static bool next_entry(struct cursor_in_file *in)
{
	return stored_get(&in->at, in->end, &in->entry);
}

/* Returns false unless the file begins with its head. */
static bool begin_file(struct cursor_in_file *in, const GByteArray *file)
{
	*in = (struct cursor_in_file){file->data, .end = file->data + file->len};
	if (!file->len || !next_entry(in) || strcmp(in->entry.name, ENTRY_HEAD) != 0)
		return false;
	memcpy(&in->head, in->entry.numbers, sizeof in->head);
	return true;
}

static int earliest_first(const void *left, const void *right)
{
	struct cursor_in_file a, b;
	begin_file(&a, *(GByteArray *const *)left);
	begin_file(&b, *(GByteArray *const *)right);
	return (a.head.start_time > b.head.start_time) - (a.head.start_time < b.head.start_time);
}

/* A running recorder may have removed the file since the folder was listed. */
static void read_file(struct model *model, const char *folder, const char *name, GPtrArray *files)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GByteArray) file = compressed_read(path);
	struct cursor_in_file in;
	if (file && begin_file(&in, file)) {
		g_ptr_array_add(files, g_steal_pointer(&file));
	} else if (g_file_test(path, G_FILE_TEST_EXISTS)) {
		model->is_damaged = true;
		model_say(model->problems, "The trace is damaged: %s cannot be read", path);
	}
}

struct kept *kept_open(struct model *model, const char *trace)
{
	g_autofree char *folder = g_build_filename(trace, KEPT_FOLDER, NULL);
	g_auto(GStrv) names = traces_files(folder);
	if (!*names)
		return NULL;
	struct kept *kept = g_new0(struct kept, 1);
	kept->summaries = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
	kept->snapshots = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
	for (char **name = names; *name; name++)
		if (kept_name_is_summary(*name) || kept_name_is_snapshot(*name))
			read_file(model, folder, *name,
			          kept_name_is_summary(*name) ? kept->summaries : kept->snapshots);
	g_ptr_array_sort(kept->summaries, earliest_first);
	return kept;
}

void kept_free(void *data)
{
	struct kept *kept = data;
	g_ptr_array_unref(kept->summaries);
	g_ptr_array_unref(kept->snapshots);
	g_free(kept);
}

bool kept_name_is_summary(const char *name)
{
	return g_regex_match_simple("^-?\\d+-[[:xdigit:]]{16}\\" KEPT_SUMMARY "\\z", name,
	                            G_REGEX_RAW, 0);
}

bool kept_name_is_snapshot(const char *name)
{
	return g_regex_match_simple("^-?\\d+-[[:xdigit:]]{16}\\" KEPT_SNAPSHOT "\\d+\\z", name,
	                            G_REGEX_RAW, 0);
}

static struct site *site_of(struct process *process, uint64_t id)
{
	struct site *site = process_site(process, id);
	return site ? site : process_add_lost_site(process, id);
}

static void take_other_sites(struct process *process, const struct stored *entry)
{
	struct site *site = site_of(process, entry->numbers[0]);
	struct site_description description = *site->description;
	site->type = description.noted_type = model_text(process->model, entry->texts[0]);
	description.host = model_text(process->model, entry->texts[1]);
	description.type_source = model_text(process->model, entry->texts[2]);
	description.place =
	        model_text(process->model, *entry->texts[3] ? entry->texts[3] : OTHER_SITES);
	description.function = model_text(process->model, entry->texts[4]);
	description.source = model_text(process->model, entry->texts[5]);
	site_describe(site, &description);
	model_say(process->model->notes,
	          "The summaries had no room for the names of all sites, so %s.",
	          *entry->texts[3]
	                  ? "the smaller sites of each line are counted as one, without stacks"
	                  : "the smaller sites of each type are counted as " OTHER_SITES);
}

static void take_moment(struct process *process, const struct stored *entry, uint64_t clock_offset)
{
	struct past_moment moment = {.live = g_array_new(FALSE, FALSE, sizeof(struct site_amount))};
	memcpy(&moment.figures, entry->numbers, sizeof moment.figures);
	moment.figures.time += clock_offset;
	const uint8_t *at = entry->bytes, *end = at + entry->length;
	for (uint64_t site, objects, bytes; wire_get(&at, end, &site) &&
	                                    wire_get(&at, end, &objects) &&
	                                    wire_get(&at, end, &bytes);) {
		const struct site_amount amount = {site_of(process, site), (double)objects,
		                                   (double)bytes};
		g_array_append_val(moment.live, amount);
		moment.live_bytes += amount.bytes;
	}
	g_array_append_val(process->summaries->moments, moment);
}

static void take_totals(struct process *process, const struct stored *entry, uint64_t clock_offset)
{
	struct site_totals some = {.tag = model_text(process->model, entry->texts[0])};
	memcpy(&some.totals, entry->numbers, sizeof some.totals);
	some.site = site_of(process, some.totals.site);
	some.totals.last_time += clock_offset;
	g_array_append_val(process->summaries->totals, some);
}

static struct summary_head in_model_time(struct summary_head head, uint64_t clock_offset)
{
	head.start_time += clock_offset;
	head.time += clock_offset;
	head.peak_time += head.peak_time ? clock_offset : 0;
	return head;
}

/* The trace's own events have the samples of memory from the window's start on. */
static bool is_in_window(const struct record *record, const struct event *start)
{
	return record->kind == RECORD_MEMORY &&
	       record->memory.time_ns + start->clock_offset >= start->time;
}

/* Whether --process admits the summary's process. The cursor is a copy. */
static bool is_chosen(struct cursor_in_file in, struct process_filter *filter)
{
	g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (struct record record; filter && next_entry(&in);)
		if (stored_as_record(&in.entry, words, &record) &&
		    record.kind == RECORD_PROCESS_START)
			return process_filter_takes(filter, in.head.process,
			                            &(struct process_start_event){
			                                    .pid = record.process_start.pid,
			                                    .program = record.process_start.program,
			                                    .flags = record.process_start.flags});
	return true;
}

static void take_summary(struct cursor_in_file *in, struct event_state *state, struct event event)
{
	static const struct reader_extension *const none[] = {NULL};
	g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct process *process = event_process(state, &event);
	const struct summary_head head = in_model_time(in->head, event.clock_offset);
	/* The same recording may be read twice, from two of its dumps. */
	if (process->summaries && process->summaries->head.time >= head.time)
		return;
	summaries_begin(process, &head);
	for (struct record record; next_entry(in);) {
		const struct stored *entry = &in->entry;
		if (strcmp(entry->name, ENTRY_OTHER_SITES) == 0)
			take_other_sites(process, entry);
		else if (strcmp(entry->name, ENTRY_MOMENT) == 0)
			take_moment(process, entry, event.clock_offset);
		else if (strcmp(entry->name, ENTRY_TOTALS) == 0)
			take_totals(process, entry, event.clock_offset);
		else if (stored_as_record(entry, words, &record) && !is_in_window(&record, &event))
			replay_record(state, none, event, &record);
	}
	process->ended = head.has_end && !(head.end_flags & WIRE_END_WITHDRAWN);
	process->end_flags = (uint32_t)head.end_flags;
}

void kept_take_summaries(struct kept *kept, struct event_state *state, const struct event *first,
                         uint64_t window)
{
	if (kept->has_begun)
		return;
	kept->has_begun = true;
	kept->event = (struct event){.machine = first->machine,
	                             .trace = first->trace,
	                             .time = window,
	                             .clock_offset = first->clock_offset};
	FOR_EACH (const GByteArray, file, kept->summaries) {
		struct cursor_in_file in;
		if (state->model->tape) {
			tape_witness(state->model->tape, &window, sizeof window);
			tape_witness(state->model->tape, file->data, file->len);
		}
		begin_file(&in, file);
		if (!is_chosen(in, state->filter))
			continue;
		kept->event.values.process = in.head.process;
		if (in.head.unkept_size)
			model_say(state->model->notes,
			          "A snapshot of %s was not kept, because --rotate left too little "
			          "room "
			          "for it. With --heap, give --rotate three times that or more.",
			          text_bytes((double)in.head.unkept_size).text);
		if (in.head.written_time + first->clock_offset >= window)
			continue;
		state->model->window = MAX(state->model->window, window);
		take_summary(&in, state, kept->event);
	}
	g_ptr_array_set_size(kept->summaries, 0);
}

void kept_take_snapshots(struct kept *kept, struct event_state *state,
                         const struct reader_extension *const *extensions)
{
	g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	while (kept->has_begun && kept->snapshots->len) {
		g_autoptr(GByteArray) file = g_ptr_array_steal_index(kept->snapshots, 0);
		struct cursor_in_file in;
		begin_file(&in, file);
		const struct process *process = g_hash_table_lookup(
		        state->model->processes_by_identity, GSIZE_TO_POINTER(in.head.process));
		kept->event.values.process = in.head.process;
		kept->event.time = process ? process->last_time : 0;
		for (struct record record; process && next_entry(&in);)
			if (stored_as_record(&in.entry, words, &record) &&
			    record_is(record.kind, EVENT_OF_SNAPSHOTS))
				replay_record(state, extensions, kept->event, &record);
	}
}
