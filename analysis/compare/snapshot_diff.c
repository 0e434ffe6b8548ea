#include "snapshot_diff.h"

#include "heap/answer.h"
#include "text/json.h"
#include "text/text.h"

#include <math.h>

static const struct {
	const char *row, *bytes_heading; /* in the text */
	const char *objects, *bytes;     /* in the JSON */
} words[] = {[COMPARE_HOLDERS] = {"holder", "retained", "objects", "retained_bytes"},
             [COMPARE_TYPES] = {"type", "alive bytes", "alive", "alive_bytes"},
             [COMPARE_SITES] = {"site", "alive bytes", "alive", "alive_bytes"}};

static GPtrArray *changes_of(const struct snapshot_diff *diff)
{
	return diff->rows == COMPARE_HOLDERS ? holders_compare(diff->before, diff->after, NULL)
	                                     : holders_compare_types(diff->before, diff->after,
	                                                             diff->rows == COMPARE_SITES);
}

static struct holder_change total_of(const struct snapshot_diff *diff)
{
	return (struct holder_change){NULL,
	                              {"total", diff->before->objects, diff->before->bytes},
	                              {"total", diff->after->objects, diff->after->bytes},
	                              NULL};
}

static const char *name_of(const struct holder_change *change)
{
	return change->after.name ? change->after.name : change->before.name;
}

/* JSON */

static json_t *side_json(const struct snapshot_diff *diff, struct amount side)
{
	return json_pack("{ss? sI sI}", "name", side.name, words[diff->rows].objects,
	                 exact_number(side.objects), words[diff->rows].bytes,
	                 exact_number(side.bytes));
}

static json_t *change_json(const struct snapshot_diff *diff, const struct holder_change *change)
{
	const struct amount before = change->before, after = change->after;
	return json_pack("{ss sI so so s{sI sI}}", "name", name_of(change), words[diff->rows].bytes,
	                 exact_number(after.bytes), "before", side_json(diff, before), "after",
	                 side_json(diff, after), "change", words[diff->rows].objects,
	                 exact_number(after.objects) - exact_number(before.objects),
	                 words[diff->rows].bytes,
	                 exact_number(after.bytes) - exact_number(before.bytes));
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the depth of the holders */
static json_t *changes_json(const struct snapshot_diff *diff, const GPtrArray *changes)
{
	json_t *rows = json_array();
	FOR_EACH (const struct holder_change, change, changes) {
		const struct holder *holder = change->holder;
		json_t *row = change_json(diff, change);
		if (holder)
			json_object_update_new(
			        row, json_pack("{ss sb ss? so* so}", "kind", holder->kind, "spare",
			                       holder->is_spare, "field", holder->field, "holders",
			                       holder->sharers ? holder_sharers_json(holder) : NULL,
			                       "children", changes_json(diff, change->children)));
		json_array_append_new(rows, row);
	}
	return rows;
}

char *snapshot_diff_json(const struct snapshot_diff *diff)
{
	const struct why *before = diff->before->why, *after = diff->after->why;
	const struct holder_change total = total_of(diff);
	g_autoptr(GPtrArray) changes = changes_of(diff);
	return finish_json(json_pack(
	        "{sb so so so so}", "complete", !before->problems->len && !after->problems->len,
	        "before", why_heading_json(before), "after", why_heading_json(after), "total",
	        change_json(diff, &total), "rows", changes_json(diff, changes)));
}

/* Text */

struct listing {
	struct table table;
	unsigned most;
	double least; /* children whose bytes changed less are left out */
};

static double size_of(const struct holder_change *change)
{
	return fabs((double)change->after.bytes - (double)change->before.bytes);
}

static bool has_changed(const struct holder_change *change)
{
	return change->before.bytes != change->after.bytes ||
	       change->before.objects != change->after.objects;
}

static void add_cells(struct table *table, uint64_t before, uint64_t after,
                      struct figure (*format)(double))
{
	g_autofree char *change =
	        g_strconcat(after > before ? "+" : "-",
	                    format(fabs((double)after - (double)before)).text, NULL);
	table_add(table, format((double)after).text);
	table_add(table, after == before ? "0" : change);
}

static void add_row(struct listing *listing, const struct holder_change *change, int depth)
{
	enum { MOST_NAMES = 10 };
	g_autoptr(GString) label = g_string_new(NULL);
	g_string_printf(label, "%*s", 2 * depth, "");
	if (change->holder)
		holder_append_label(label, change->holder,
		                    listing->most == UINT_MAX ? UINT_MAX : MOST_NAMES);
	else
		text_append_name(label, name_of(change));
	if (!depth && (!change->before.name || !change->after.name))
		g_string_append(label, change->after.name ? " (new)" : " (gone)");
	else if (!depth && strcmp(change->before.name, change->after.name) != 0)
		text_append_name(g_string_append(label, ", was "), change->before.name);
	add_cells(&listing->table, change->before.bytes, change->after.bytes, text_bytes);
	add_cells(&listing->table, change->before.objects, change->after.objects, text_count);
	table_add(&listing->table, label->str);
}

/*
 * Adds the rows that changed most, in their order, and returns how many more changed. The gains are
 * at the start of the list and the losses at its end, so the rows are chosen from both ends.
 */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by the depth of the holders */
static unsigned add_rows(struct listing *listing, const GPtrArray *changes, int depth)
{
	g_autoptr(GPtrArray) changed = g_ptr_array_new();
	FOR_EACH (struct holder_change, change, changes)
		if (has_changed(change) && (!depth || size_of(change) >= listing->least))
			g_ptr_array_add(changed, change);
	unsigned first = 0, end = changed->len;
	for (unsigned shown = 0; shown < listing->most && first < end; shown++) {
		if (size_of(changed->pdata[first]) >= size_of(changed->pdata[end - 1]))
			first++;
		else
			end--;
	}
	g_ptr_array_remove_range(changed, first, end - first);
	FOR_EACH (const struct holder_change, change, changed) {
		add_row(listing, change, depth);
		add_rows(listing, change->children, depth + 1);
	}
	return end - first;
}

static void append_side(GString *text, const char *lead, const struct holders *holders)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_string_printf(line, "%s %s, %s, alive ", text_count((double)holders->objects).text,
	                holders->objects == 1 ? "object" : "objects",
	                text_bytes((double)holders->bytes).text);
	why_append_moment(line, holders->why);
	g_string_append_printf(text, "%s%s.\n", lead, line->str);
	FOR_EACH (const char, problem, holders->why->problems)
		text_append_paragraph(text, "        INCOMPLETE: ", problem);
	FOR_EACH (const char, note, holders->why->notes)
		text_append_paragraph(text, "        Note: ", note);
}

static bool are_the_same_snapshots(const struct why *a, const struct why *b)
{
	for (unsigned i = 0; i < MIN(a->chosen->len, b->chosen->len); i++)
		if (((const struct chosen *)a->chosen->pdata[i])->snapshot !=
		    ((const struct chosen *)b->chosen->pdata[i])->snapshot)
			return false;
	return a->chosen->len == b->chosen->len;
}

char *snapshot_diff_text(const struct snapshot_diff *diff, unsigned most_rows)
{
	enum { PARTS = 100 };
	g_autoptr(GPtrArray) changes = changes_of(diff);
	const struct holder_change total = total_of(diff);
	struct listing listing = {
	        table_new((const char *const[]){words[diff->rows].bytes_heading, "change",
	                                        "objects", "change", words[diff->rows].row, NULL}),
	        most_rows, 0};
	FOR_EACH (const struct holder_change, change, changes)
		listing.least += most_rows == UINT_MAX ? 0 : size_of(change) / PARTS;
	const unsigned left_out = add_rows(&listing, changes, 0);
	const bool is_empty = listing.table.cells->len == listing.table.columns;
	add_row(&listing, &total, 0);
	GString *text = g_string_new(NULL);
	append_side(text, "Before: ", diff->before);
	append_side(text, "After:  ", diff->after);
	table_finish(&listing.table, g_string_append_c(text, '\n'));
	if (left_out)
		g_string_append_printf(text, "(%u more changed; --top 0 shows all)\n", left_out);
	if (are_the_same_snapshots(diff->before->why, diff->after->why))
		g_string_append(text, "\nBoth are the same snapshot.\n");
	else if (is_empty)
		g_string_append_printf(text, "\nNo %s changed.\n", words[diff->rows].row);
	return g_string_free(text, FALSE);
}
