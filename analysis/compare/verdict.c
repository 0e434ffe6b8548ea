#include "verdict.h"

#include "model/found.h"

const char *verdict_words(enum measure measure)
{
	static const char *const words[MEASURES] = {
	        [MEASURE_BORN] = "objects born",
	        [MEASURE_ALIVE] = "objects alive",
	        [MEASURE_BYTES] = "bytes allocated",
	        [MEASURE_ALIVE_BYTES] = "bytes alive",
	        [MEASURE_PEAK_BYTES] = "bytes live at the peak",
	};
	return words[measure];
}

bool verdict_counts_births(enum measure measure)
{
	return measure == MEASURE_BORN || measure == MEASURE_BYTES;
}

double verdict_figure(const struct tally *tally, enum measure measure)
{
	return measure_of(tally, measure) - (measure == MEASURE_BORN    ? tally->older
	                                     : measure == MEASURE_BYTES ? tally->older_bytes
	                                                                : 0);
}

enum verdict verdict_of_coverage(const struct model *model, enum measure measure)
{
	if (verdict_counts_births(measure))
		return model_is_only_snapshots(model) ? VERDICT_NO_BIRTHS : VERDICT_PASSED;
	FOR_EACH (const struct process, process, model->processes)
		if (process_lacks_older_objects(process))
			return VERDICT_NO_OLDER_OBJECTS;
	return VERDICT_PASSED;
}

void verdict_append(GString *text, enum verdict verdict, bool is_trusted)
{
	g_string_append_printf(text, "%-9s",
	                       verdict >= VERDICT_REGRESSED              ? "OVER"
	                       : verdict == VERDICT_PASSED && is_trusted ? "ok"
	                                                                 : "unknown");
}
