/* --sort, --focus, --hide and --allocator, which report, diff and export share. */
#ifndef GCLIFE_VIEW_OPTIONS_H
#define GCLIFE_VIEW_OPTIONS_H

#include "names/selection.h"
#include "report/report.h"

struct view_options {
	char *sort;
	enum measure order; /* the caller sets its default here before parsing */
	struct selection selection;
};

/* Put this in a subcommand's array of GOptionEntry. */
/* clang-format off */
#define VIEW_OPTIONS(view) \
	{"sort", 0, 0, G_OPTION_ARG_FILENAME, &(view).sort, \
	 "Order the rows by bytes, alive_bytes, peak_bytes, born or alive", "WHAT"}, \
	{"focus", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(view).selection.patterns[SELECT_FOCUS].texts, \
	 "Count only objects whose type, site or stack matches", "PATTERN"}, \
	{"hide", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(view).selection.patterns[SELECT_HIDE].texts, \
	 "Leave out matching frames, and keep their objects", "PATTERN"}, \
	{"allocator", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(view).selection.patterns[SELECT_ALLOCATOR].texts, \
	 "Attribute the objects of matching functions to their callers", "PATTERN"}
/* clang-format on */

/* Call this after parsing the options, and before reading a trace. */
bool view_options_check(struct view_options *view, GError **error);
/* Reads the traces into *model and returns a report. Free the model even if the report is null. */
struct report *view_options_report(struct view_options *view, char *const *folders,
                                   struct interests interests, enum grouping grouping,
                                   struct model **model, GError **error);
void view_options_clear(struct view_options *view);

#endif
