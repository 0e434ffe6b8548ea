#include "peaks.h"

#include "format/heap_wire.h"
#include "kept_record.h"

/* An earlier snapshot is kept only if it is this many times as large as the one before it. */
enum { SPACING = 3 };

static const struct peak_record *first_of(const GPtrArray *snapshot)
{
	return &((const struct record *)snapshot->pdata[0])->peak;
}

static GPtrArray *take_out(struct peaks *peaks, unsigned index)
{
	GPtrArray *snapshot = peaks->whole[index];
	for (peaks->count--; index < peaks->count; index++)
		peaks->whole[index] = peaks->whole[index + 1];
	return snapshot;
}

static void withdraw(GPtrArray *snapshot, const struct lttng_module *lttng, struct emitter *emitter)
{
	uint64_t word = 0;
	const struct peak_record *first = first_of(snapshot);
	*(uint8_t *)&word = HEAP_WITHDRAWN;
	if (first->sequence)
		lttng->write(emitter,
		             &RECORD_WITH_BYTES(peak, &word, heap_append_check((uint8_t *)&word, 1),
		                                .snapshot = first->snapshot,
		                                .sequence = first->sequence));
	g_ptr_array_unref(snapshot);
}

static void write_all(GPtrArray *records, const struct lttng_module *lttng, struct emitter *emitter)
{
	for (unsigned i = 0; i < records->len; i++)
		lttng->write(emitter, records->pdata[i]);
	g_ptr_array_set_size(records, 0);
}

int peaks_choose_dropped(const uint64_t *marked_bytes, unsigned count)
{
	if (count > 1 && marked_bytes[count - 1] / SPACING < marked_bytes[count - 2])
		return (int)count - 1;
	return count == PEAKS_KEPT ? 0 : -1;
}

void peaks_add(struct peaks *peaks, const struct record *record, const struct lttng_module *lttng,
               struct emitter *emitter)
{
	const uint8_t part = record->length ? *(const uint8_t *)record->bytes : HEAP_PARTS;
	if (!record->peak.sequence || !peaks->arriving) {
		g_clear_pointer(&peaks->arriving, g_ptr_array_unref);
		peaks->arriving = g_ptr_array_new_with_free_func(g_free);
	}
	g_ptr_array_add(peaks->arriving, kept_record(record));
	if (part == HEAP_OBJECTS)
		write_all(peaks->arriving, lttng, emitter);
	if (part != HEAP_END)
		return;
	uint64_t sizes[PEAKS_KEPT];
	for (unsigned i = 0; i < peaks->count; i++)
		sizes[i] = first_of(peaks->whole[i])->marked_bytes;
	const int dropped = peaks_choose_dropped(sizes, peaks->count);
	if (dropped >= 0)
		withdraw(take_out(peaks, (unsigned)dropped), lttng, emitter);
	peaks->whole[peaks->count++] = g_steal_pointer(&peaks->arriving);
}

void peaks_write(struct peaks *peaks, const struct lttng_module *lttng, struct emitter *emitter)
{
	while (peaks->count) {
		g_autoptr(GPtrArray) snapshot = take_out(peaks, 0);
		write_all(snapshot, lttng, emitter);
	}
	g_clear_pointer(&peaks->arriving, g_ptr_array_unref);
}
