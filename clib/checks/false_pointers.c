#include "false_pointers.h"

#include "libgc/layout.h"
#include "libgc/peek.h"
#include "objects/ledger.h"
#include "root_meter.h"
#include "trace/modules.h"
#include "trace/output.h"

enum { LEAST_LOST = 1 << 20, SAMPLES = 512, WORD = sizeof(uintptr_t) };

/* Every `stride`th pointer is in the sample. The stride doubles each time that the sample fills. */
static struct {
	struct wire_false_pointer sample[SAMPLES];
	size_t sampled, block_size;
	uint64_t pointers, stride;
} search;

static bool is_lost_block(void *address)
{
	size_t size = 0;
	void *block = address ? libgc.GC_base(address) : NULL;
	return block && libgc.GC_get_kind_and_size(block, &size) == GC_I_PTRFREE &&
	       size == search.block_size && !ledger_find(block);
}

static void add_pointer(uintptr_t address, const void *object)
{
	if (search.pointers++ % search.stride)
		return;
	const uintptr_t *entry = object ? ledger_find(object) : NULL;
	search.sample[search.sampled++] =
	        (struct wire_false_pointer){address, entry ? ledger_id(entry) : 0};
	if (search.sampled < SAMPLES)
		return;
	search.stride *= 2;
	search.sampled = SAMPLES / 2;
	for (size_t i = 0; i < search.sampled; i++)
		search.sample[i] = search.sample[2 * i];
}

/* The program runs again by now and may unmap a root, so each page is read through peek(). */
static void search_in(struct span span, const void *object)
{
	static void *words[PEEK_PAGE / WORD];
	for (uintptr_t at = span.start, end; at < span.end; at = end) {
		end = (at | (PEEK_PAGE - 1)) + 1;
		end = end < span.end ? end : span.end;
		for (size_t i = 0, count = peek(at, words, end - at) ? (end - at) / WORD : 0;
		     i < count; i++)
			if (is_lost_block(words[i]))
				add_pointer(at + i * WORD, object);
	}
}

static void search_object(void *object, size_t size, __attribute__((unused)) void *data)
{
	const int kind = libgc.GC_get_kind_and_size(object, NULL);
	if (kind == GC_I_NORMAL || kind == KIND_UNCOLLECTABLE)
		search_in((struct span){(uintptr_t)object, (uintptr_t)object + size}, object);
}

void false_pointers_report(const struct collection *collection)
{
	static uint64_t reported;
	const uint64_t lost = collection->state.black_listed_bytes;
	if (!output_kinds() || lost < LEAST_LOST || lost < collection->heap_size / 16 ||
	    lost < 2 * reported)
		return;
	reported = lost;
	search.pointers = search.sampled = 0;
	search.stride = 1;
	search.block_size = libgc_block_size();
	FOR_EACH_ROOT(range, root_meter_ranges())
	search_in(range->span, NULL);
	libgc.GC_enumerate_reachable_objects_inner(search_object, NULL);
	for (size_t i = 0; i < search.sampled; i++)
		module_of((const void *)search.sample[i].address);
	output_write(&RECORD_WITH_BYTES(false_pointers, search.sample,
	                                search.sampled * sizeof *search.sample,
	                                .pointers = search.pointers));
}
