#include "selection.h"

#include "failure.h"
#include "text/short_names.h"

static const char *const options[SELECTORS] = {"--focus", "--hide", "--allocator"};

bool selection_compile(struct selection *selection, GError **error)
{
	for (enum selector selector = 0; selector < SELECTORS; selector++) {
		struct patterns *patterns = &selection->patterns[selector];
		patterns->compiled = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
		patterns->verdicts = g_hash_table_new(NULL, NULL);
		for (char **text = patterns->texts; text && *text; text++) {
			g_autoptr(GError) cause = NULL;
			if (!**text || !g_utf8_validate(*text, -1, NULL))
				return fail(error, "%s needs a regular expression, in UTF-8",
				            options[selector]);
			g_autofree char *literal =
			        name_is_cut(*text) ? g_regex_escape_string(*text, -1) : NULL;
			GRegex *regex = g_regex_new(literal ? literal : *text, 0, 0, &cause);
			if (!regex)
				return fail(error,
				            "%s takes a regular expression, such as "
				            "'parse|read_.*': %s",
				            options[selector], cause->message);
			g_ptr_array_add(patterns->compiled, regex);
		}
	}
	return true;
}

void selection_reset(struct selection *selection)
{
	g_clear_pointer(&selection->symbols, symbols_free);
	selection->lacks_callers = false;
	for (struct patterns *patterns = selection->patterns;
	     patterns < selection->patterns + SELECTORS; patterns++) {
		patterns->has_matched = false;
		if (patterns->verdicts)
			g_hash_table_remove_all(patterns->verdicts);
	}
}

void selection_clear(struct selection *selection)
{
	selection_reset(selection);
	for (struct patterns *patterns = selection->patterns;
	     patterns < selection->patterns + SELECTORS; patterns++) {
		g_clear_pointer(&patterns->texts, g_strfreev);
		g_clear_pointer(&patterns->compiled, g_ptr_array_unref);
		g_clear_pointer(&patterns->verdicts, g_hash_table_unref);
	}
}

/*
 * A pattern also matches its own text, so that a pasted name such as `Box[int]` works. It is tried
 * on the name as a terminal shows it, too.
 */
static bool matches(const char *pattern, const GRegex *regex, const char *name)
{
	g_autofree char *simple = name_simplified(name);
	return strstr(name, pattern) || g_regex_match(regex, name, 0, NULL) ||
	       strstr(simple, pattern) || g_regex_match(regex, simple, 0, NULL) ||
	       name_is_shown_as(pattern, name);
}

bool selection_matches(struct selection *selection, enum selector selector, const char *text)
{
	struct patterns *patterns = selection ? &selection->patterns[selector] : NULL;
	void *verdict;
	if (!patterns || !patterns->texts || !text || !*text)
		return false;
	if (g_hash_table_lookup_extended(patterns->verdicts, text, NULL, &verdict))
		return verdict;
	bool does = false;
	for (unsigned i = 0; i < patterns->compiled->len; i++)
		does |= matches(patterns->texts[i], patterns->compiled->pdata[i], text);
	g_hash_table_insert(patterns->verdicts, (void *)text, GINT_TO_POINTER(does));
	patterns->has_matched |= does;
	return does;
}

bool selection_matches_location(struct selection *selection, enum selector selector,
                                const struct location *location)
{
	return selection_matches(selection, selector, location->function) ||
	       selection_matches(selection, selector, location->file) ||
	       (strstr(location->module, ".so") &&
	        selection_matches(selection, selector, location->module));
}

bool selection_prunes(const struct selection *selection)
{
	return selection && (selection->patterns[SELECT_HIDE].texts ||
	                     selection->patterns[SELECT_ALLOCATOR].texts);
}

void selection_explain(const struct selection *selection, struct model *model)
{
	for (enum selector selector = 0; selector < SELECTORS; selector++) {
		const struct patterns *patterns = &selection->patterns[selector];
		g_autofree char *given = patterns->texts ? g_strjoinv("|", patterns->texts) : NULL;
		if (given && !patterns->has_matched)
			model_say(model->notes, "%s '%s' matches no %s.%s", options[selector],
			          given,
			          selector == SELECT_ALLOCATOR ? "function or file"
			                                       : "type, site, function or file",
			          model_has_stacks(model) ? ""
			                                  : " Callers can match only in a trace "
			                                    "that was recorded with --stacks.");
		else if (given && selector == SELECT_FOCUS)
			model_say(model->notes,
			          "Only the objects that match --focus '%s' are counted.%s", given,
			          model_has_stacks(model) ? ""
			                                  : " The trace has no call stacks, so "
			                                    "their callers were not searched.");
	}
	if (selection->lacks_callers)
		model_say(model->notes,
		          "Some objects stay at a function of --allocator, because the trace does "
		          "not have its callers. Record with --stacks.");
}
