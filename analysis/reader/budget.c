#include "budget.h"

#include "failure.h"
#include "text/text.h"

#include <sys/resource.h>
#include <unistd.h>

/* The model numbers its groups of objects with 32 bits, so it could not use more than this. */
#define LARGEST_BUDGET (UINT64_C(64) << 30)

static uint64_t memory_of_control_group(void)
{
	g_autofree char *text = NULL;
	const uint64_t bytes = g_file_get_contents("/sys/fs/cgroup/memory.max", &text, NULL, NULL)
	                               ? g_ascii_strtoull(text, NULL, 10)
	                               : 0;
	return bytes ? bytes : UINT64_MAX;
}

static uint64_t resource_limit(int resource)
{
	struct rlimit limit;
	return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

/*
 * The limits on addresses are divided by 3, because a growing array reserves up to twice what it
 * fills.
 */
uint64_t budget_limit(void)
{
	static uint64_t limit;
	if (limit)
		return limit;
	const uint64_t machine =
	                       (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
	               group = memory_of_control_group(), addresses = resource_limit(RLIMIT_AS),
	               data = resource_limit(RLIMIT_DATA);
	limit = MIN(MIN(machine, group) / 2, MIN(addresses, data) / 3);
	return limit = MIN(limit, LARGEST_BUDGET);
}

bool budget_holds(const struct model *model, GError **error)
{
	return model->tracking_bytes <= budget_limit() ||
	       fail(error,
	            "the trace has more objects at one time than fit in %s, which is the limit on "
	            "the reader's memory here. Read it with more memory, or record with --sample",
	            text_bytes((double)budget_limit()).text);
}
