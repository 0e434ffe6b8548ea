#include "peaks.h"

#include "format/heap_wire.h"
#include "kept_record.h"

enum {
	SPACING = 3
	/* An earlier snapshot is kept only if it is this many times as large as the one before it.
	 */
};

static uint64_t size_of(const GPtrArray *snapshot)
{
	return ((const struct record *)snapshot->pdata[0])->peak.marked_bytes;
}

static void drop(struct peaks *peaks, unsigned index)
{
	g_ptr_array_unref(peaks->whole[index]);
	for (peaks->count--; index < peaks->count; index++)
		peaks->whole[index] = peaks->whole[index + 1];
}

void peaks_add(struct peaks *peaks, const struct record *record)
{
	if (!record->peak.sequence || !peaks->arriving) {
		g_clear_pointer(&peaks->arriving, g_ptr_array_unref);
		peaks->arriving = g_ptr_array_new_with_free_func(g_free);
	}
	g_ptr_array_add(peaks->arriving, kept_record(record));
	if (!record->length || *(const uint8_t *)record->bytes != HEAP_END)
		return;
	const unsigned count = peaks->count;
	if (count > 1 &&
	    size_of(peaks->whole[count - 1]) / SPACING < size_of(peaks->whole[count - 2]))
		drop(peaks, count - 1);
	else if (count == G_N_ELEMENTS(peaks->whole))
		drop(peaks, 0);
	peaks->whole[peaks->count++] = g_steal_pointer(&peaks->arriving);
}

void peaks_write(struct peaks *peaks, const struct lttng_module *lttng, struct emitter *emitter)
{
	for (; peaks->count; drop(peaks, 0))
		for (unsigned i = 0; i < peaks->whole[0]->len; i++)
			lttng->write(emitter, peaks->whole[0]->pdata[i]);
	g_clear_pointer(&peaks->arriving, g_ptr_array_unref);
}
