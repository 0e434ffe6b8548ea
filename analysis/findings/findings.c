#include "findings.h"

#include "finder.h"

static int most_pressing_first(const void *left, const void *right)
{
	const struct finding *a = *(struct finding *const *)left,
	                     *b = *(struct finding *const *)right;
	return (a->weight < b->weight) - (a->weight > b->weight);
}

static void finding_free(void *data)
{
	struct finding *finding = data;
	g_free(finding->sentence);
	g_free(finding->command);
	g_clear_pointer(&finding->folded, g_ptr_array_unref);
	g_free(finding);
}

/*
 * Keeps only the worst finding for each kind and name, since worker processes often share a fault.
 */
static void drop_repeats(GPtrArray **findings)
{
	g_autoptr(GPtrArray) all = *findings;
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	*findings = g_ptr_array_new_with_free_func(finding_free);
	FOR_EACH (struct finding, finding, all)
		if (g_hash_table_add(seen, g_strconcat(finding_kind_names[finding->kind], " ",
		                                       finding->name, NULL)))
			g_ptr_array_add(*findings, finding);
		else
			finding_free(finding);
}

void findings_add(struct report *report, char *const *folders)
{
	g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 12);
	struct finder finder = {report, folders, texts};
	report->findings = g_ptr_array_new();
	find_hidden_pointers(&finder);
	find_finalizer_cycles(&finder);
	find_growth(&finder);
	find_costly_sites(&finder);
	if (!report->model->interests.is_in_focus) { /* these speak of the whole heap */
		find_peaks(&finder);
		find_pauses(&finder);
		find_fragmentation(&finder);
		find_marking_costs(&finder);
	}
	g_ptr_array_sort(report->findings, most_pressing_first);
	drop_repeats(&report->findings);
}
