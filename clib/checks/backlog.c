#include "backlog.h"

#include "backlog_search.h"
#include "base/lock.h"
#include "base/memory.h"
#include "libgc/finalizer_table.h"
#include "libgc/peek.h"
#include "objects/drain.h"
#include "objects/ledger.h"
#include "trace/output.h"

#include <errno.h>

enum { FEWEST_OBJECTS = 4, LEAST_BYTES = 4 << 20, FEWEST_DESCRIPTORS = 24 };
/* If more objects wait than this, one in every few stands for the others. */
enum { MOST_OBJECTS = 16 * 1024 };
enum { TIME_PER_SEARCH = 100, FIRST_CREDIT_NS = 5 * 1000 * 1000 };

struct gathering {
	struct finalizable *objects; /* null while they are only counted */
	size_t count;
	size_t seen[2], weight[2]; /* the index is `is_waiting` */
};

static struct {
	uint64_t malloc_bytes, descriptors;
} reported;
/* The objects with lower ids were reachable at the program's last collection, or waited then. */
static uint64_t first_young_id;

/* A large pointer-free object may have protected pages, so it is not read. */
static void gather(const void *object, uintptr_t finalizer, bool is_queued, void *data)
{
	struct gathering *gathering = data;
	if (runtime_contains((const void *)finalizer) || !(object = libgc.GC_base((void *)object)))
		return;
	const bool is_waiting = is_queued || !libgc.GC_is_marked(object);
	size_t size = 0;
	if (gathering->seen[is_waiting]++ % gathering->weight[is_waiting] || !gathering->objects ||
	    gathering->count == 2 * (size_t)MOST_OBJECTS)
		return;
	if (libgc.GC_get_kind_and_size(object, &size) == GC_I_NORMAL || size < PEEK_PAGE)
		gathering->objects[gathering->count++] =
		        (struct finalizable){object, size, finalizer, .is_waiting = is_waiting};
}

static bool has_grown(uint64_t now, uint64_t before, uint64_t least)
{
	return now >= least && now > before + before / 8;
}

static void write_objects(const struct backlog_search *search, uint64_t weight)
{
	static struct wire_waiting rows[RECORD_BYTES / sizeof(struct wire_waiting)];
	const uint64_t time = clock_now();
	size_t count = 0;
	FOR_EACH_FINALIZABLE(object, search)
	{
		if (object->malloc_bytes || object->descriptors)
			rows[count++] = (struct wire_waiting){object->id, object->malloc_bytes,
			                                      object->descriptors};
		if (count == sizeof rows / sizeof *rows || (count && object + 1 == search->end)) {
			output_write(&RECORD_WITH_BYTES(backlog, rows, count * sizeof *rows,
			                                .time_ns = time, .weight = weight));
			count = 0;
		}
	}
}

/* The ids decide between rival claims, but are costly. So the search is made again with them. */
static void report(const struct backlog_search *search, uint64_t weight, bool is_last)
{
	HOLD(LOCK_RECORDS);
	drain_everything();
	FOR_EACH_FINALIZABLE(object, search)
	{
		const uintptr_t *entry = ledger_find(object->words);
		object->id = entry ? ledger_id(entry) : 0;
	}
	backlog_find_malloc_bytes(search);
	backlog_find_descriptors(search);
	FOR_EACH_FINALIZABLE(object, search)
	if (is_last && object->id < first_young_id && !libgc.GC_is_marked(object->words))
		object->malloc_bytes = object->descriptors = 0;
	if (is_last)
		backlog_drop_structures(search);
	write_objects(search, weight);
}

static void search_table(bool is_last)
{
	struct gathering gathering = {.weight = {1, 1}};
	struct region memory = {0};
	finalizer_table_visit_all(gather, &gathering);
	if (gathering.seen[true] < FEWEST_OBJECTS ||
	    !region_reserve(&memory, 2 * sizeof *gathering.objects * MOST_OBJECTS))
		return;
	gathering = (struct gathering){memory.start,
	                               .weight = {gathering.seen[false] / MOST_OBJECTS + 1,
	                                          gathering.seen[true] / MOST_OBJECTS + 1}};
	finalizer_table_visit_all(gather, &gathering);
	const struct backlog_search search = {gathering.objects,
	                                      gathering.objects + gathering.count};
	const uint64_t bytes = backlog_find_malloc_bytes(&search) * gathering.weight[true],
	               descriptors = backlog_find_descriptors(&search) * gathering.weight[true];
	if (has_grown(bytes, reported.malloc_bytes, LEAST_BYTES) ||
	    has_grown(descriptors, reported.descriptors, FEWEST_DESCRIPTORS)) {
		reported.malloc_bytes =
		        bytes > reported.malloc_bytes ? bytes : reported.malloc_bytes;
		reported.descriptors =
		        descriptors > reported.descriptors ? descriptors : reported.descriptors;
		report(&search, gathering.weight[true], is_last);
	}
	region_release(&memory);
}

void backlog_find(bool is_last_collection)
{
	static uint64_t next_search;
	if (!finalizer_table_is_known() || !output_kinds())
		return;
	const int error = errno;
	const uint64_t began = clock_now(),
	               full_credit = (uint64_t)FIRST_CREDIT_NS * TIME_PER_SEARCH;
	if (is_last_collection || began >= next_search) {
		search_table(is_last_collection);
		next_search =
		        (next_search + full_credit < began ? began - full_credit : next_search) +
		        (clock_now() - began) * TIME_PER_SEARCH;
	}
	errno = error;
}

void backlog_note_survivors(void)
{
	first_young_id = ledger_next_id();
}
