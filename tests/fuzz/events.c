/*
 * The decoders of packed objects, calls and snapshots, the model and the views. The input picks a
 * stored trace and a view, and is then a list of changes to the trace's events.
 */
#include "fuzz.h"

#include "calls/call_log.h"
#include "calls/call_table.h"
#include "compare/diff.h"
#include "compare/snapshot_diff.h"
#include "export/export.h"
#include "findings/findings.h"
#include "heap/holders.h"
#include "hosts/host.h"
#include "load/extensions.h"
#include "reader/audit.h"
#include "stored.h"

enum { MOST_CHANGES = 64, ROWS = 5 };

struct copy {
	GArray *events;
	GPtrArray *words; /* those that have been changed */
};

static uint64_t take_number(struct input *input, uint64_t old)
{
	switch (take_below(input, 4)) {
	case 0:
		return old + (uint64_t)(int8_t)take_bytes(input, 1);
	case 1:
		return old ^ UINT64_C(1) << take_below(input, 64);
	case 2:
		return (uint64_t)(int8_t)take_bytes(input, 1);
	default:
		return take_bytes(input, 8);
	}
}

/* Replaces some of the words' bytes. In a packet, the field before the words is their length. */
static void splice(struct copy *copy, struct stored_event *stored, const struct event_field *field,
                   struct input *input)
{
	struct words *value = field_in(&stored->event.values, field);
	uint64_t *length = strcmp(field[-1].name, "length") == 0
	                           ? field_in(&stored->event.values, field - 1)
	                           : NULL;
	const size_t before = MIN(value->count * 8, length ? *length : UINT64_MAX);
	const size_t at = take_below(input, before + 1),
	             dropped = take_below(input, MIN(before - at, 8) + 1),
	             wanted = take_below(input, 12);
	const size_t added = MIN(wanted, (size_t)(input->end - input->at)),
	             after = before - dropped + added;
	const uint8_t *old = before ? (const uint8_t *)value->items : input->at;
	uint64_t *words = g_new0(uint64_t, MAX((after + 7) / 8, 1));
	memcpy(mempcpy(mempcpy(words, old, at), input->at, added), old + at + dropped,
	       before - at - dropped);
	input->at += added;
	*value = (struct words){words, (after + 7) / 8};
	if (length)
		*length = after;
	g_ptr_array_add(copy->words, words);
}

static void change_field(struct copy *copy, struct stored_event *stored, struct input *input)
{
	static const char *const texts[] = {"",    "\xff\xc3",    "<b>\"';\n\t\\%s", "nim",
	                                    "nit", "struct leaf", "count",           "set"};
	const struct event_field *fields = stored->type->fields();
	size_t count = 0, favourite = 0; /* the words, if there are any, are changed most often */
	for (; fields[count].name; count++)
		favourite = fields[count].sort == FIELD_WORDS ? count : favourite;
	const size_t pick = take_below(input, count + 2);
	const struct event_field *field = &fields[pick < count ? pick : favourite];
	void *value = field_in(&stored->event.values, field);
	if (field->sort == FIELD_WORDS)
		splice(copy, stored, field, input);
	else if (field->sort == FIELD_TEXT)
		*(const char **)value = texts[take_below(input, G_N_ELEMENTS(texts))];
	else
		*(uint64_t *)value = take_number(input, *(uint64_t *)value);
}

static void change(struct copy *copy, struct input *input)
{
	const unsigned index = (unsigned)take_below(input, copy->events->len);
	struct stored_event *stored = &g_array_index(copy->events, struct stored_event, index),
	                    twin = *stored;
	const size_t way = take_below(input, 10);
	if (way == 0 && copy->events->len > 1)
		g_array_remove_index(copy->events, index);
	else if (way == 1) {
		const unsigned place = (unsigned)take_below(input, copy->events->len);
		g_array_insert_val(copy->events, place, twin);
	} else if (way == 2)
		stored->event.time = take_number(input, stored->event.time);
	else
		change_field(copy, stored, input);
}

/* Null if the reader would refuse it. */
static struct model *replay(const GArray *events, const struct interests *interests)
{
	struct event_state state = {.model = model_new()};
	state.model->interests = *interests;
	for (unsigned i = 0; i < events->len && !state.refusal; i++) {
		const struct stored_event *stored = &g_array_index(events, struct stored_event, i);
		stored->type->take(&state, &stored->event);
	}
	if (state.refusal || !state.model->processes->len)
		g_clear_pointer(&state.model, model_free);
	else
		audit(state.model, all_extensions);
	event_state_clear(&state);
	return state.model;
}

static void check_text(char *text)
{
	g_assert(g_utf8_validate(text, -1, NULL));
	g_free(text);
}

static void check_json(char *text)
{
	json_t *value = json_loads(text, 0, NULL);
	g_assert(value);
	json_decref(value);
	g_free(text);
}

static void view_report(const GArray *events, size_t choice)
{
	const enum grouping grouping = (enum grouping)(choice % GROUPINGS);
	struct model *model =
	        replay(events, &(struct interests){.tags = grouping == BY_TAG, .heap = true});
	struct report *report = model ? report_new(model, grouping, host_unmangle, NULL) : NULL;
	if (report) {
		findings_add(report, (char *[]){"DIR", NULL});
		check_text(report_text(report, ROWS));
		char *json;
		FILE *out = open_memstream(&json, &(size_t){0});
		if (!report_json(report, out) || fclose(out) != 0)
			abort();
		check_json(json);
		check_json(diff_json(&(struct comparison){.before = report, .after = report}));
	}
	report_free(report);
	model_free(model);
}

static void view_export(const GArray *events, size_t choice)
{
	static const struct format *const formats[] = {&csv_format,   &folded_format,
	                                               &html_format,  &perfetto_format,
	                                               &pprof_format, &heapsnapshot_format};
	const struct format *format = formats[choice % G_N_ELEMENTS(formats)];
	struct exporter exporter = {(char *[]){"DIR", NULL}, .most_calls = 100};
	struct interests interests = {.unmangle = host_unmangle};
	g_autoptr(GString) out = g_string_new(NULL);
	if (format->prepare)
		format->prepare(&exporter, &interests);
	if ((exporter.model = replay(events, &interests)) &&
	    (exporter.report = report_new(exporter.model, BY_TYPE, host_unmangle, NULL)) &&
	    (!format->check || format->check(&exporter, NULL)))
		format->write(&exporter, out);
	if (out->len && (format == &perfetto_format || format == &heapsnapshot_format))
		check_json(g_strdup(out->str));
	export_clear(&exporter);
}

static void view_calls(const GArray *events, size_t choice)
{
	struct interests interests = {
	        .call_figures = true, .call_threads = choice % 2, .unmangle = host_unmangle};
	struct call_log *log = call_log_new(ROWS, &interests.calls);
	struct model *model = replay(events, &interests);
	if (model) {
		struct call_table table = call_table_new(model);
		check_text(call_table_text(&table, ROWS));
		check_json(call_table_json(&table));
		call_table_clear(&table);
		if (choice / 2 % 2)
			check_text(call_log_text(log, model));
		else
			check_json(call_log_json(log, model));
	}
	call_log_free(log);
	model_free(model);
}

static void view_holders(struct model *model, struct symbols *symbols, size_t choice)
{
	const struct why_choice first = {SNAPSHOT_FIRST, .depth = HOLDERS_USUAL_DEPTH},
	                        named = {.depth = 3, .holder = choice / 2 % 2 ? "leaf" : NULL};
	struct holders *before = holders_new(model, &first, symbols, NULL),
	               *after = holders_new(model, &named, symbols, NULL);
	if (before && after) {
		json_t *value = holders_json_value(after, ROWS);
		check_json(json_dumps(value, 0));
		json_decref(value);
		check_text(holders_text(after, ROWS));
		check_text(snapshot_diff_text(
		        &(struct snapshot_diff){before, after, COMPARE_HOLDERS}, ROWS));
		check_json(
		        snapshot_diff_json(&(struct snapshot_diff){before, after, COMPARE_TYPES}));
	}
	holders_free(after);
	holders_free(before);
}

static void view_why(const GArray *events, size_t choice)
{
	const struct why_choice asked = {.type = choice % 2 ? "struct leaf" : NULL};
	struct model *model = replay(events, &(struct interests){.heap = true});
	struct symbols *symbols = symbols_new(model, host_unmangle);
	struct why *why = model ? why_new(model, &asked, symbols, NULL) : NULL;
	if (why) {
		json_t *value = why_json_value(why, NULL, ROWS);
		check_json(json_dumps(value, 0));
		json_decref(value);
		check_text(why_text(why, NULL, ROWS));
		view_holders(model, symbols, choice);
	}
	why_free(why);
	symbols_free(symbols);
	model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const views[])(const GArray *, size_t) = {view_report, view_export,
	                                                        view_calls, view_why};
	struct input input = {data, data + size};
	GArray *trace = stored_traces()->pdata[take_below(&input, stored_traces()->len)];
	const size_t view = take_bytes(&input, 1);
	g_autoptr(GArray) events = g_array_copy(trace);
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	for (unsigned i = 0; i < MOST_CHANGES && input.at < input.end; i++)
		change(&(struct copy){events, words}, &input);
	views[view % G_N_ELEMENTS(views)](events, view / G_N_ELEMENTS(views));
	return 0;
}
