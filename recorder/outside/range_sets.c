#include "range_sets.h"

#include "model/model.h"

void ranges_extend(GArray *ranges, struct range range)
{
	struct range *last =
	        ranges->len ? &g_array_index(ranges, struct range, ranges->len - 1) : NULL;
	if (last && range.start >= last->start && range.start <= last->end)
		last->end = MAX(last->end, range.end);
	else if (range.start < range.end)
		g_array_append_val(ranges, range);
}

void ranges_merge(GArray *ranges)
{
	g_array_sort(ranges, range_by_start);
	g_autoptr(GArray) sorted = g_array_copy(ranges);
	g_array_set_size(ranges, 0);
	FOR_EACH_ITEM (const struct range, range, sorted)
		ranges_extend(ranges, *range);
}

GArray *ranges_without(GArray *ranges, GArray *holes)
{
	GArray *rest = ranges_new();
	ranges_merge(ranges);
	ranges_merge(holes);
	unsigned next = 0;
	FOR_EACH_ITEM (const struct range, range, ranges) {
		uint64_t at = range->start;
		for (; next < holes->len; next++) {
			const struct range hole = g_array_index(holes, struct range, next);
			if (hole.start >= range->end)
				break;
			if (hole.start > at)
				ranges_extend(rest, (struct range){at, hole.start});
			at = MAX(at, hole.end);
			if (hole.end > range->end)
				break;
		}
		if (at < range->end)
			ranges_extend(rest, (struct range){at, range->end});
	}
	return rest;
}
