/* Formats retention paths for a terminal. */
#include "answer.h"
#include "examples.h"
#include "other_holders.h"
#include "spare.h"
#include "text/text.h"

enum { MOST_FIELDS = 3, MOST_OTHERS = 8 };

static const char *const root_remarks[ROOT_KINDS] = {
        [ROOT_UNCOLLECTABLE] =
                "libgc never collects these. They live until the program frees them.",
        [ROOT_MARKED] = "It marks them for an object of its own kind, through a pointer that is "
                        "not a plain address.",
        [ROOT_COLLECTOR] =
                "These wait for a finalizer to run, or are a finalizer's data, or a word "
                "in libgc looks like their address.",
        [ROOT_CYCLE] = "The first of these has an ordered finalizer and leads back to itself, so "
                       "libgc never reclaims it. gclife report names the pointer to clear.",
        [ROOT_UNKNOWN] = "libgc marked these, but no edge in the snapshot leads to them. See ROOTS "
                         "in gclife-why(1).",
};

static const char *objects_word(uint64_t count)
{
	return count == 1 ? "object" : "objects";
}

static void append_fields(GString *text, GHashTable *counts, bool are_members)
{
	g_autoptr(GPtrArray) names = step_fields(counts);
	for (unsigned i = 0; i < MIN(names->len, MOST_FIELDS); i++) {
		const char *name = names->pdata[i];
		g_string_append_printf(text, "%s%s", i ? ", " : "",
		                       are_members && *name != '[' ? "." : "");
		text_append_name(text, name);
	}
	if (names->len > MOST_FIELDS)
		g_string_append_printf(text, " and %u more", names->len - MOST_FIELDS);
}

void step_append_fields(GString *text, const struct step *step)
{
	append_fields(text, step->fields, true);
}

static void append_step(GString *text, const struct step *step)
{
	if (step->parent) {
		step_append_fields(g_string_append(text, "  "), step);
		g_string_append(text, step->fields ? " -> " : "-> ");
	}
	text_append_name(text, step->name);
	if (step->declared)
		text_append_name(g_string_append(text, ", declared as "), step->declared);
	if (step->repeats && step->parent)
		append_fields(g_string_append(text, step->parent->is_gap ? ", from "
		                                                         : ", and again from "),
		              step->repeats, false);
	if (step->cause.holder)
		g_string_append(text, "  SUSPECT");
	else if (step->container)
		g_string_append(text, "  IN SPARE CAPACITY");
	else if (step->interior && step->unchecked && step->root_kind != ROOT_STACK)
		g_string_append(text, "  (by an interior address)");
}

static void append_steps(GString *text, const struct step *last)
{
	g_autoptr(GPtrArray) steps = path_steps(last);
	struct table table =
	        table_new((const char *const[]){"   objects", "bytes", "retained", "path", NULL});
	FOR_EACH (const struct step, step, steps) {
		g_autoptr(GString) name = g_string_new(NULL);
		append_step(name, step);
		const bool has_objects = step->parent && !step->is_gap;
		table_add(&table, has_objects ? text_count((double)step->objects).text : "");
		table_add(&table, has_objects ? text_bytes((double)step->bytes).text : "");
		table_add(&table, step->is_gap ? "" : text_bytes((double)step->retained).text);
		table_add(&table, name->str);
	}
	table_finish(&table, text);
}

char *cause_sentence(const struct why *why, const struct cause *cause)
{
	return g_strdup_printf(
	        "%s%s%s is not a pointer in the source, but its value looks like an address to the "
	        "collector. If the program never turns it back into one, that is a leak. %s",
	        cause->field ? cause->field : "", cause->field ? " in " : "", cause->holder,
	        cause_cure(why, cause));
}

static void append_other_roots(GString *text, const struct step *last)
{
	g_autoptr(GArray) roots = other_roots(last);
	g_autoptr(GString) list = g_string_new(NULL);
	for (unsigned i = 0; i < MIN(roots->len, MOST_OTHERS); i++) {
		const struct amount *root = &g_array_index(roots, struct amount, i);
		g_string_append_printf(list, "%s%s", i ? "; " : "", root->name);
		if (root->objects < last->objects)
			g_string_append_printf(list, " (%s of them)",
			                       text_count((double)root->objects).text);
	}
	if (roots->len > MOST_OTHERS)
		g_string_append_printf(list, "; and %u more root%s", roots->len - MOST_OTHERS,
		                       text_plural(roots->len - MOST_OTHERS));
	if (roots->len)
		text_append_paragraph(text, "   Also held by: ", list->str);
}

/* For another root's own word, or for what a stack has in hand, the name of the root is enough. */
static bool is_worth_showing(const struct referrer *referrer, const struct step *last)
{
	return step_is_within(last, referrer->root) ||
	       (!referrer->is_root && referrer->root->root_kind < ROOT_STACK);
}

static void append_other_fields(GString *text, const struct step *last)
{
	g_autoptr(GArray) referrers = other_referrers(last);
	g_autoptr(GString) list = g_string_new(NULL);
	unsigned count = 0;
	FOR_EACH_ITEM (const struct referrer, referrer, referrers)
		if (is_worth_showing(referrer, last) && count++ < MOST_OTHERS)
			g_string_append_printf(list, "%s%s", list->len ? "; " : "", referrer->name);
	if (count > MOST_OTHERS)
		g_string_append_printf(list, "; and %u more field%s", count - MOST_OTHERS,
		                       text_plural(count - MOST_OTHERS));
	if (count)
		text_append_paragraph(text, "   Also through: ", list->str);
}

static void append_path(GString *text, const struct why *why, const struct step *last,
                        unsigned rank)
{
	g_string_append_printf(text, "\n%u. %s %s, %s, retaining %s%s\n", rank,
	                       text_count((double)last->objects).text, objects_word(last->objects),
	                       text_bytes((double)last->bytes).text,
	                       text_bytes((double)last->retained).text,
	                       why->problems->len ? " (incomplete)" : "");
	append_steps(text, last);
	if (why->choice.shows_values)
		examples_append(text, last);
	append_other_roots(text, last);
	append_other_fields(text, last);
	g_autofree char *cause = path_cause(last) ? cause_sentence(why, path_cause(last)) : NULL;
	if (cause)
		text_append_paragraph(text, "   Suspect: ", cause);
	if (path_container(last))
		text_append_paragraph(
		        text, "   Spare capacity: ", spare_explanation(path_container(last)));
	if (root_remarks[last->root_kind])
		text_append_paragraph(text, "   ", root_remarks[last->root_kind]);
}

char *why_text(const struct why *why, const char *type, unsigned most_paths)
{
	const struct answer answer = why_answer(why, type);
	g_autoptr(GPtrArray) paths = answer.paths;
	GString *text = g_string_new(NULL);
	uint64_t objects = answer.objects, bytes = answer.bytes;
	why_append_heading(
	        text, why,
	        (struct amount){answer.type ? answer.type : "All types", objects, bytes});
	if (!answer.type)
		holders_append_tables(text, why->holders, most_paths);
	for (unsigned i = 0; i < MIN(paths->len, most_paths); i++) {
		const struct step *last = paths->pdata[i];
		append_path(text, why, last, i + 1);
		objects -= last->objects;
		bytes -= last->bytes;
	}
	if (paths->len > most_paths)
		g_string_append_printf(text, "\nOn %u more %s: %s %s, %s. --top 0 shows all.\n",
		                       paths->len - most_paths,
		                       paths->len - most_paths == 1 ? "path" : "paths",
		                       text_count((double)objects).text, objects_word(objects),
		                       text_bytes((double)bytes).text);
	return g_string_free(text, FALSE);
}
