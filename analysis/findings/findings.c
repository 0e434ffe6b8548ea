#include "findings.h"

#include "finder.h"
#include "repeats.h"

/*
 * Growth that may be on purpose comes after the findings that name a type or a site. The others are
 * about the collector's time, which is then a result of that growth.
 */
static int rank_of(const struct finding *finding, bool has_doubt)
{
	return has_doubt && !finding->name ? URGENCY_OF_DOUBT - 1 : finding->urgency;
}

static int most_pressing_first(const void *left, const void *right, void *has_doubt)
{
	const struct finding *a = *(struct finding *const *)left,
	                     *b = *(struct finding *const *)right;
	const int first = rank_of(a, *(bool *)has_doubt), second = rank_of(b, *(bool *)has_doubt);
	if (first != second)
		return first > second ? -1 : 1;
	return (a->cost < b->cost) - (a->cost > b->cost);
}

static void rank(GPtrArray *findings)
{
	bool has_doubt = false;
	FOR_EACH (const struct finding, finding, findings)
		has_doubt |= finding->urgency == URGENCY_OF_DOUBT;
	g_ptr_array_sort_with_data(findings, most_pressing_first, &has_doubt);
}

void findings_add(struct report *report, char *const *folders)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 12);
	struct finder finder = {report, folders, texts};
	report->findings = g_ptr_array_new();
	find_hidden_pointers(&finder);
	find_finalizer_cycles(&finder);
	find_finalizer_backlogs(&finder);
	find_growth(&finder);
	find_costly_sites(&finder);
	if (!report->model->interests.is_in_focus) { /* these speak of the whole heap */
		find_peaks(&finder);
		find_pauses(&finder);
		find_fragmentation(&finder);
		find_native_growth(&finder);
		find_unreturned_memory(&finder);
		find_marking_costs(&finder);
		find_stacks(&finder);
		find_large_roots(&finder);
		find_black_listing(&finder);
		find_lock_contention(&finder);
		find_disabled_collection(&finder);
	}
	rank(report->findings);
	repeats_merge(report);
}
