/* Formats retention paths for a terminal. */
#include "answer.h"
#include "text/text.h"

enum { MOST_FIELDS = 3 };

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

static void append_path(GString *text, const struct why *why, const struct step *last,
                        unsigned rank)
{
	g_string_append_printf(text, "\n%u. %s %s, %s, retaining %s%s\n", rank,
	                       text_count((double)last->objects).text, objects_word(last->objects),
	                       text_bytes((double)last->bytes).text,
	                       text_bytes((double)last->retained).text,
	                       why->problems->len ? " (incomplete)" : "");
	append_steps(text, last);
	g_autofree char *cause = path_cause(last) ? cause_sentence(why, path_cause(last)) : NULL;
	if (cause)
		text_append_paragraph(text, "   Suspect: ", cause);
	if (root_remarks[last->root_kind])
		text_append_paragraph(text, "   ", root_remarks[last->root_kind]);
}

void why_append_moment(GString *text, const struct why *why)
{
	const struct chosen *chosen = why->chosen->pdata[0];
	const struct process *process = chosen->process;
	if (why->chosen->len > 1) {
		g_string_append_printf(text, "in the snapshots of %u processes", why->chosen->len);
		return;
	}
	if (chosen->snapshot->at_exit)
		g_string_append(text, "at the exit of ");
	else
		g_string_append_printf(
		        text, "%s%s into the recording of ",
		        chosen->is_peak && chosen->snapshot->is_for_growth ? "near the peak, " : "",
		        text_time(chosen->snapshot->time - process->first_time).text);
	text_append_name(text, process->program);
	g_string_append_printf(text, " (process %d", process->pid);
	if (process->snapshots->len > 1)
		g_string_append_printf(text, ", snapshot %u of %u", chosen->ordinal,
		                       process->snapshots->len);
	g_string_append_c(text, ')');
}

/* Explains why the snapshot of the exit was not the one chosen. */
static void append_reason(GString *text, const struct why *why)
{
	uint64_t at_exit = 0;
	bool has_exit = false;
	FOR_EACH (const struct chosen, chosen, why->chosen) {
		at_exit += chosen->bytes_at_exit;
		has_exit |= chosen->exit != NULL;
	}
	if (has_exit && why->choice.which == SNAPSHOT_BEST && !why_is_at_exit(why))
		g_string_append_printf(text,
		                       "That is when a snapshot had most. At the exit there were "
		                       "%s; --snapshot exit shows them.\n",
		                       text_bytes((double)at_exit).text);
}

static void append_heading(GString *text, const struct why *why, const struct answer *answer)
{
	FOR_EACH (const char, problem, why->problems)
		text_append_paragraph(text, "INCOMPLETE: ", problem);
	FOR_EACH (const char, note, why->notes)
		text_append_paragraph(text, "Note: ", note);
	text_append_name(text, answer->type ? answer->type : "All types");
	g_string_append_printf(
	        text, ": %s %s, %s, alive ", text_count((double)answer->objects).text,
	        objects_word(answer->objects), text_bytes((double)answer->bytes).text);
	why_append_moment(text, why);
	g_string_append(text, ".\n");
	append_reason(text, why);
}

char *why_text(const struct why *why, const char *type, unsigned most_paths)
{
	const struct answer answer = why_answer(why, type);
	g_autoptr(GPtrArray) paths = answer.paths;
	GString *text = g_string_new(NULL);
	uint64_t objects = answer.objects, bytes = answer.bytes;
	append_heading(text, why, &answer);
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
