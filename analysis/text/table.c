/* Lays out tables. text.h says what happens when a terminal is too narrow for one. */
#include "short_names.h"
#include "text.h"
#include "wrap.h"

/* The figures leave LEAST_ROOM columns for the names, or COMPACT_ROOM if names cannot go below. */
enum { GAP = 2, LEAST_ROOM = 12, COMPACT_ROOM = 24 };
enum { CHUNK_BYTES = 4096 };

struct layout {
	const struct table *table;
	unsigned rows,
	        names;   /* the number of rows with the headings, and the column of the names */
	size_t *widths;  /* of each column */
	bool is_stacked; /* a heading's last word is on a second line, if that saves room */
};

struct table table_new(const char *const *headings)
{
	struct table table = {.cells = g_ptr_array_new(), .texts = g_string_chunk_new(CHUNK_BYTES)};
	for (; headings[table.columns]; table.columns++)
		table_add(&table, headings[table.columns]);
	return table;
}

void table_add(struct table *table, const char *cell)
{
	g_autofree char *simple = text_width() ? name_simplified(cell) : NULL;
	g_ptr_array_add(table->cells, g_string_chunk_insert(table->texts, simple ? simple : cell));
}

static const char *cell_at(const struct layout *layout, unsigned row, unsigned column)
{
	return layout->table->cells->pdata[row * layout->table->columns + column];
}

/* Returns the space at which a heading can be broken, or null. */
static const char *heading_break(const char *heading)
{
	return strrchr(heading + strspn(heading, " "), ' ');
}

static size_t heading_width(const struct layout *layout, unsigned column)
{
	const char *heading = cell_at(layout, 0, column), *space = heading_break(heading);
	if (!layout->is_stacked || !space)
		return text_columns(heading);
	return MAX(text_columns(space + 1), text_columns(heading) - text_columns(space));
}

/* Sets the widths, and returns that of the whole table. */
static size_t measure(struct layout *layout)
{
	size_t sum = 0;
	for (unsigned column = 0; column <= layout->names; column++) {
		size_t *width = &layout->widths[column];
		*width = heading_width(layout, column);
		for (unsigned row = 1; row < layout->rows; row++)
			*width = MAX(*width, text_columns(cell_at(layout, row, column)));
		sum += *width + (column ? GAP : 0);
	}
	return sum;
}

static bool needs_previous(const struct layout *layout, unsigned column)
{
	for (unsigned other = 0; other < layout->names; other++)
		if (other != column &&
		    strcmp(cell_at(layout, 0, other), cell_at(layout, 0, column)) == 0)
			return true;
	return false;
}

/* Returns the end of the figures from `first` on that fit in `room`. At least one is taken. */
static unsigned end_within(const struct layout *layout, unsigned first, size_t room)
{
	unsigned end = first;
	size_t used = 0;
	for (unsigned column = first; column < layout->names; column++) {
		used += layout->widths[column] + GAP;
		if (used > room && end > first)
			break;
		if (column + 1 == layout->names || !needs_previous(layout, column + 1))
			end = column + 1;
	}
	return end;
}

/* Returns the width that the figures may take beside the names. */
static size_t room_for_figures(const struct layout *layout)
{
	if (!text_width())
		return SIZE_MAX;
	const bool is_compact = layout->table->is_compact;
	size_t indent = 0;
	for (unsigned row = 1; row < layout->rows; row++)
		indent = MAX(indent, strspn(cell_at(layout, row, layout->names), " "));
	const size_t wanted =
	        is_compact ? COMPACT_ROOM : MIN(LEAST_ROOM + indent, text_width() / 2);
	return text_width() - MIN(layout->widths[layout->names], wanted);
}

static void append_figure(GString *text, const char *cell, size_t width)
{
	g_string_append_printf(text, "%*s%s%*s", (int)(width - text_columns(cell)), "", cell, GAP,
	                       "");
}

static void append_name(GString *text, const struct layout *layout, const char *name, size_t column)
{
	const size_t width = text_width(), room = width - MIN(width, column);
	if (!width || text_columns(name) <= room) {
		g_string_append_printf(text, "%s\n", name);
	} else if (layout->table->is_compact) {
		g_autofree char *cut = name_cut(name, room);
		g_string_append_printf(text, "%s\n", cut);
	} else {
		const size_t depth = strspn(name, " ");
		g_autofree char *first = wrap_first_word(name + depth);
		g_string_append_printf(text, "%*s", (int)MIN(depth, room - MIN(room, 1)), "");
		/* In a tree, a backslash shows the depth of a name that goes on the next line. */
		if (depth && depth + text_columns(first) > room)
			g_string_append_c(text, '\\');
		wrap_words(text, name + depth,
		           (struct margins){column + depth + GAP, width, true, !depth});
	}
}

/* Appends the first line of the stacked headings, unless none of them needs it. */
static void append_upper_headings(GString *text, const struct layout *layout, unsigned first,
                                  unsigned end)
{
	g_autoptr(GString) line = g_string_new(NULL);
	for (unsigned column = first; column < end; column++) {
		const char *heading = cell_at(layout, 0, column);
		const bool is_broken = text_columns(heading) > layout->widths[column];
		g_autofree char *upper = g_strndup(
		        heading, is_broken ? (size_t)(heading_break(heading) - heading) : 0);
		append_figure(line, upper, layout->widths[column]);
	}
	if (*g_strchomp(line->str))
		g_string_append_printf(text, "%s\n", line->str);
}

static void append_part(GString *text, const struct layout *layout, unsigned first, unsigned end)
{
	append_upper_headings(text, layout, first, end);
	for (unsigned row = 0; row < layout->rows; row++) {
		size_t used = 0;
		for (unsigned column = first; column < end; column++) {
			const char *cell = cell_at(layout, row, column);
			const size_t width = layout->widths[column];
			append_figure(text,
			              text_columns(cell) > width ? heading_break(cell) + 1 : cell,
			              width);
			used += width + GAP;
		}
		append_name(text, layout, cell_at(layout, row, layout->names), used);
	}
}

void table_finish(struct table *table, GString *text)
{
	g_autofree size_t *widths = g_new0(size_t, table->columns);
	struct layout layout = {table, table->cells->len / table->columns, table->columns - 1,
	                        widths, false};
	if (measure(&layout) > text_width() && text_width() && !table->is_compact) {
		layout.is_stacked = true;
		measure(&layout);
	}
	const size_t room = room_for_figures(&layout);
	unsigned first = 0;
	do {
		unsigned end = end_within(&layout, first, room);
		if (end < layout.names && first < table->seam && table->seam < end)
			end = table->seam;
		append_part(g_string_append(text, first ? "\n" : ""), &layout, first, end);
		first = end;
	} while (first < layout.names && !table->is_compact);
	g_ptr_array_unref(table->cells);
	g_string_chunk_free(table->texts);
}
