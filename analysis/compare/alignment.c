#include "alignment.h"

enum { MOST_CELLS = 1000 * 1000 };
static const double similar = 0.8;

static double ratio(double a, double b)
{
	return MAX(a, b) > 0 ? MIN(a, b) / MAX(a, b) : 1;
}

/*
 * Returns 0 for rows that must not be paired. The size of the objects says most, because it does
 * not depend on the input. The line says little, unless the file has not been edited.
 */
static double likeness(const struct row *a, const struct row *b)
{
	const double sizes = ratio(a->tally.bytes / MAX(a->tally.born, 1),
	                           b->tally.bytes / MAX(b->tally.born, 1));
	const bool is_same_line = strcmp(a->name, b->name) == 0,
	           is_same_file = a->checksum && a->checksum == b->checksum;
	if (sizes < similar && !is_same_line)
		return 0;
	return 8 * MAX(sizes - similar, 0) / (1 - similar) +
	       2 * ratio(a->tally.born, b->tally.born) + (is_same_line ? 1 + 2 * is_same_file : 0);
}

void alignment_pair(GPtrArray *before, GPtrArray *after, GArray *pairs)
{
	const size_t width = (size_t)after->len + 1, cells = ((size_t)before->len + 1) * width;
	if (cells > MOST_CELLS)
		return;
	/* best[i * width + j] is the best score for the first i rows before and the first j after.
	 */
	g_autofree double *best = g_new0(double, cells);
	for (size_t i = 1; i <= before->len; i++) {
		for (size_t j = 1; j <= after->len; j++) {
			double *cell = &best[i * width + j];
			const double paired = *(cell - width - 1) +
			                      likeness(before->pdata[i - 1], after->pdata[j - 1]),
			             skipped = MAX(*(cell - 1), *(cell - width));
			*cell = MAX(paired, skipped);
		}
	}
	for (unsigned i = before->len, j = after->len; i && j;) {
		const double *cell = &best[i * width + j];
		if (*cell <= *(cell - 1))
			j--;
		else if (*cell <= *(cell - width))
			i--;
		else
			g_array_append_vals(pairs,
			                    &(struct pair){g_ptr_array_remove_index(before, --i),
			                                   g_ptr_array_remove_index(after, --j)},
			                    1);
	}
}
