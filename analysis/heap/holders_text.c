/* Formats the holders for a terminal. */
#include "answer.h"
#include "holder_names.h"
#include "text/text.h"

enum { HOLDERS_OF_A_TYPE = 3 };

struct listing {
	struct table table;
	unsigned most;
	uint64_t whole;
	uint64_t least; /* children that retain fewer bytes are left out */
};

void holder_append_label(GString *text, const struct holder *holder, unsigned most)
{
	if (holder->sharers && holder->sharers->len) {
		for (unsigned i = 0; i < MIN(holder->sharers->len, most); i++)
			text_append_name(g_string_append(text, i ? " + " : ""),
			                 ((const struct holder *)holder->sharers->pdata[i])->name);
		if (holder->sharers->len > most)
			g_string_append_printf(text, " + %u more", holder->sharers->len - most);
		return;
	}
	if (holder->field) {
		text_append_name(g_string_append(text, *holder->field == '[' ? "" : "."),
		                 holder->field);
		g_string_append_c(text, ' ');
	}
	if (holder->kind == holder_kind_object)
		g_string_append(text, "-> ");
	if (holder->own_objects > 1)
		g_string_append_printf(text, "%s ", text_count((double)holder->own_objects).text);
	text_append_name(text, holder->name);
	if (holder->is_recursive)
		g_string_append(text, " (recursive)");
	if (holder->is_spare)
		g_string_append(text, " (in spare capacity)");
}

static void add_row(struct listing *listing, struct amount amount)
{
	table_add(&listing->table, text_bytes((double)amount.bytes).text);
	table_add(&listing->table, text_share((double)amount.bytes, (double)listing->whole).text);
	table_add(&listing->table, text_count((double)amount.objects).text);
	table_add(&listing->table, amount.name);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the depth of the holders */
static void add_rows(struct listing *listing, const GPtrArray *holders, int depth)
{
	enum { LEAST_NAMES = 10 };
	struct amount rest = {0};
	unsigned shown = 0, left_out = 0;
	FOR_EACH (const struct holder, holder, holders) {
		if (shown == listing->most || (depth && holder->bytes < listing->least)) {
			left_out += holder->objects > 0;
			rest.objects += holder->objects;
			rest.bytes += holder->bytes;
		} else if (holder->objects) {
			g_autoptr(GString) label = g_string_new(NULL);
			g_string_printf(label, "%*s", 2 * depth, "");
			holder_append_label(label, holder, MAX(listing->most, LEAST_NAMES));
			add_row(listing,
			        (struct amount){label->str, holder->objects, holder->bytes});
			add_rows(listing, holder->children, depth + 1);
			shown++;
		}
	}
	g_autofree char *label = g_strdup_printf("%*s(%u more)", 2 * depth, "", left_out);
	rest.name = label;
	if (left_out && (!depth || rest.bytes >= listing->least))
		add_row(listing, rest);
}

/* Says so if a stack holds a large part of what a row above has. */
static void append_passers_by(GString *text, const struct listing *listing, const GPtrArray *tops)
{
	for (unsigned i = 0; i < MIN(tops->len, listing->most); i++) {
		const struct holder *top = tops->pdata[i];
		if (!top->passers_by || !top->passers_by->len)
			continue;
		const struct amount *first = &g_array_index(top->passers_by, struct amount, 0);
		const bool is_group = top->sharers && top->sharers->len;
		g_autofree char *sentence = g_strdup_printf(
		        "Also reached from %s%s: %s %s %s.",
		        g_str_has_prefix(first->name, "stack") ? "the " : "", first->name,
		        text_bytes((double)first->bytes).text, is_group ? "shared by" : "under",
		        is_group ? ((const struct holder *)top->sharers->pdata[0])->name
		                 : top->name);
		if (first->bytes >= listing->least && first->bytes >= top->bytes / 10)
			text_append_paragraph(text, "", sentence);
	}
}

static bool has_objects(const GPtrArray *holders)
{
	FOR_EACH (const struct holder, holder, holders)
		if (holder->objects)
			return true;
	return false;
}

/* A child is shown if it has this share of the snapshot, or of the holder that was asked for. */
static uint64_t least_shown(const struct holders *holders)
{
	enum { PARTS = 100 };
	g_autoptr(GPtrArray) tops = holders_tops(holders);
	uint64_t sum = 0;
	FOR_EACH (const struct holder, top, tops)
		sum += top->bytes;
	return sum / PARTS;
}

void holders_append_tables(GString *text, const struct holders *holders, unsigned most)
{
	struct listing listing = {.most = most,
	                          .whole = holders->bytes,
	                          .least = most == UINT_MAX ? 0 : least_shown(holders)};
	if (has_objects(holders->roots)) {
		listing.table = table_new(
		        (const char *const[]){"retained", "share", "objects", "holder", NULL});
		add_rows(&listing, holders->roots, 0);
		table_finish(&listing.table, g_string_append_c(text, '\n'));
		append_passers_by(text, &listing, holders->roots);
	}
	if (holders->shared->len) {
		listing.table = table_new((const char *const[]){"  shared", "share", "objects",
		                                                "all of its holders", NULL});
		add_rows(&listing, holders->shared, 0);
		table_finish(&listing.table, g_string_append_c(text, '\n'));
		append_passers_by(text, &listing, holders->shared);
	}
}

/* Holders with less than a tenth of the type are left out, unless none has more. */
void holders_append_of_type(GString *text, const struct holders *holders, struct amount type)
{
	g_autoptr(GArray) all = holders_of_type(holders, type.name);
	for (unsigned i = 0; i < MIN(all->len, HOLDERS_OF_A_TYPE); i++) {
		const struct amount *holder = &g_array_index(all, struct amount, i);
		if (i && holder->bytes <= type.bytes / 10)
			break;
		text_append_name(g_string_append(text, i ? "; " : ""), holder->name);
		if (all->len > 1)
			g_string_append_printf(
			        text, " (%s)",
			        text_share((double)holder->bytes, (double)type.bytes).text);
	}
}

void holders_append_types(GString *text, const struct holders *holders, unsigned most)
{
	g_autoptr(GArray) types = holders_types(holders, false);
	struct listing listing = {table_new((const char *const[]){"bytes", "share", "objects",
	                                                          "type, and its holders", NULL}),
	                          .whole = holders->bytes};
	struct amount rest = {NULL, holders->objects, holders->bytes};
	for (unsigned i = 0; i < MIN(types->len, most); i++) {
		const struct amount type = g_array_index(types, struct amount, i);
		g_autoptr(GString) label = g_string_new(NULL);
		text_append_name(label, type.name);
		holders_append_of_type(g_string_append(label, ", held by "), holders, type);
		add_row(&listing, (struct amount){label->str, type.objects, type.bytes});
		rest.objects -= type.objects;
		rest.bytes -= type.bytes;
	}
	g_autofree char *label = g_strdup_printf("(%u more)", types->len - MIN(types->len, most));
	rest.name = label;
	if (types->len > most)
		add_row(&listing, rest);
	table_finish(&listing.table, g_string_append_c(text, '\n'));
}

char *holders_text(const struct holders *holders, unsigned most)
{
	GString *text = g_string_new(NULL);
	why_append_heading(text, holders->why,
	                   (struct amount){"All types", holders->objects, holders->bytes});
	holders_append_tables(text, holders, most);
	if (holders->objects && !holders->why->choice.holder && most != UINT_MAX)
		text_append_paragraph(
		        g_string_append_c(text, '\n'), "",
		        "To open a holder, add its name or a type to the command, or use "
		        "--depth. --top 0 shows the small ones too.");
	return g_string_free(text, FALSE);
}
