#include "memory_limit.h"

#include "report/memory.h"
#include "text/text.h"

/* A figure that is over the limit proves nothing if gclife's own part may be within it. */
static enum verdict judge_process(const struct process *process, double most)
{
	const struct resident *resident = process->resident;
	if (resident && (double)resident->own_peak > most)
		return resident->peak.sample.flags & MEMORY_UNDIVIDED ? VERDICT_NO_MEMORY
		                                                      : VERDICT_OVER;
	return memory_is_whole(process) ? VERDICT_PASSED : VERDICT_NO_MEMORY;
}

enum verdict memory_limit_judge(const struct model *model, double most, GString *text)
{
	const struct process *largest = NULL;
	enum verdict worst = VERDICT_PASSED;
	FOR_EACH (const struct process, process, model->processes) {
		worst = MAX(worst, judge_process(process, most));
		if (process->resident &&
		    (!largest || process->resident->own_peak > largest->resident->own_peak))
			largest = process;
	}
	worst = largest ? worst : VERDICT_NO_MEMORY;
	verdict_append(text, worst, model_is_complete(model));
	if (!largest)
		g_string_append(text, "resident memory: not sampled in this trace");
	else
		g_string_append_printf(
		        text, "resident memory: %s bytes at the peak, %s gclife's own",
		        text_count((double)largest->resident->own_peak).text,
		        largest->resident->peak.sample.flags & MEMORY_UNDIVIDED ? "with"
		                                                                : "without");
	if (largest && model->processes->len > 1)
		g_string_append_printf(text, ", in process %d", largest->pid);
	g_string_append_printf(text, "; the limit is %s\n", text_count(most).text);
	return worst;
}
