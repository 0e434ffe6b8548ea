#include "view_options.h"

#include "failure.h"
#include "hosts/unmangle.h"
#include "names/namings.h"
#include "read_traces.h"

bool view_options_check(struct view_options *view, GError **error)
{
	view->selection.unmangle = host_unmangle;
	return (!view->sort || measure_named(view->sort, &view->order) ||
	        fail(error, "--sort %s: choose bytes, alive_bytes, peak_bytes, born or alive",
	             view->sort)) &&
	       selection_compile(&view->selection, error);
}

struct report *view_options_report(struct view_options *view, char *const *folders,
                                   struct interests interests, enum grouping grouping,
                                   struct model **model, GError **error)
{
	selection_reset(&view->selection);
	for (enum selector selector = 0; selector < SELECTORS; selector++)
		interests.selection = view->selection.patterns[selector].texts
		                              ? &view->selection
		                              : interests.selection;
	interests.is_in_focus =
	        view->selection.patterns[SELECT_FOCUS].texts ? namings_are_in_focus : NULL;
	interests.tags |= grouping == BY_TAG;
	interests.stacks |= interests.selection || grouping == BY_STACK;
	*model = read_traces(folders, &interests, error);
	struct report *report = *model ? report_new(*model, grouping, host_unmangle, error) : NULL;
	if (report)
		report_sort(report, view->order);
	return report;
}

void view_options_clear(struct view_options *view)
{
	g_clear_pointer(&view->sort, g_free);
	selection_clear(&view->selection);
}
