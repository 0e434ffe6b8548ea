/* The ledger against a plain array, and its reading of marks against libgc's own. */
#include "suites.h"

#include "libgc/marks.h"
#include "objects/ledger.h"

#include <dlfcn.h>
#include <link.h>

enum { SLOTS = 3000, STEPS = 40000 };

static uint64_t ids[SLOTS]; /* 0 for a slot without an object */

static void *address_of(unsigned slot)
{
	return (void *)(uintptr_t)(0x10000 + slot * (slot % 2 ? 4096 : 8192 * SLOTS));
}

static void check_dead(uint64_t first_id, size_t count, const detail_t *details)
{
	for (size_t i = 0; i < count; i++) {
		ck_assert_uint_eq(ids[details[i]], first_id + i);
		ck_assert_uint_eq(details[i] % 3, 0);
		ids[details[i]] = 0;
	}
}

static void sweep_every_third(void)
{
	for (unsigned slot = 0; slot < SLOTS; slot += 3)
		if (ids[slot])
			*ledger_find_id(ids[slot]) |= LEDGER_UNREACHED;
	ledger_sweep_unreached(check_dead);
	for (unsigned slot = 0; slot < SLOTS; slot += 3)
		ck_assert(!ids[slot]);
}

START_TEST(agrees_with_an_array)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	ledger_reset(true);
	for (int step = 0; step < STEPS * (1 + _i % 2); step++) {
		unsigned slot = below(random, _i % 3 ? SLOTS : 40);
		uintptr_t *entry = ledger_find(address_of(slot));
		if ((entry ? ledger_id(entry) : 0) != ids[slot] ||
		    (entry && *ledger_detail(entry) != slot))
			ck_abort_msg("slot %u is wrong at step %d", slot, step);
		ids[slot] = entry ? 0 : ledger_next_id();
		if (entry)
			ledger_remove(entry);
		else
			ledger_add(&(uintptr_t){(uintptr_t)address_of(slot)}, &(detail_t){slot}, 1);
		if (_i % 2 == 0 && below(random, 5000) == 0)
			sweep_every_third();
	}
}
END_TEST

void *ledger_test_roots[SLOTS];
static void **objects;
static unsigned marked, disagreements, read_directly;

static void compare_marks(GC_EventType event)
{
	const struct marks marks = marks_begin(GC_get_heap_size());
	for (unsigned i = 0; event == GC_EVENT_RECLAIM_END && i < SLOTS; i++) {
		bool truth = GC_base(objects[i]) && GC_is_marked(objects[i]);
		marked += truth;
		disagreements += marks_test(marks, objects[i]) != truth;
		read_directly +=
		        truth && !(marks_page(marks, (uintptr_t)objects[i])->start & MARKS_UNREAD);
	}
}

static struct span libgc_arrays(void)
{
	const char *start = dlsym(RTLD_DEFAULT, "GC_arrays");
	const ElfW(Sym) *symbol;
	ck_assert(dladdr1(start, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT));
	return (struct span){(uintptr_t)start, (uintptr_t)start + symbol->st_size};
}

START_TEST(reads_marks_as_libgc_does)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	libgc = (struct libgc){.GC_base = GC_base,
	                       .GC_get_size_map_at = GC_get_size_map_at,
	                       .GC_is_marked = GC_is_marked,
	                       .version = GC_get_version(),
	                       .GC_set_mark_bit = GC_set_mark_bit,
	                       .GC_clear_mark_bit = GC_clear_mark_bit,
	                       .GC_get_kind_and_size = GC_get_kind_and_size};
	if (_i % 2)
		libgc.arrays = libgc_arrays();
	GC_INIT();
	GC_disable();
	objects = g_new(void *, SLOTS);
	for (unsigned i = 0; i < SLOTS; i++) {
		objects[i] = GC_malloc_kind(below(random, i % 50 ? 200 : 20000), (int)(i % 2));
		ledger_test_roots[i] = i < SLOTS / 2 && below(random, 2) ? objects[i] : NULL;
	}
	GC_enable();
	GC_set_on_collection_event(compare_marks);
	GC_gcollect();
	ck_assert_uint_eq(disagreements, 0);
	ck_assert(marked > SLOTS / 5 && marked < SLOTS / 3);
	ck_assert_int_eq(read_directly > marked / 2, _i % 2 && GC_get_version() >> 8 == 0x0802);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, agrees_with_an_array, 0, 6);
	tcase_add_loop_test(tests, reads_marks_as_libgc_does, 0, 6);
}
