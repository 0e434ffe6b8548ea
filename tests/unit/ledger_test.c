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

static const uintptr_t no_addresses[8192];

/* So that the ids pass many multiples of 65,536. */
static void skip_ids(size_t count)
{
	ck_assert(ledger_add(no_addresses, no_addresses, count, count));
}

static void add_before_holes(unsigned slot, size_t holes)
{
	ledger_add((uintptr_t[4]){(uintptr_t)address_of(slot)}, (detail_t[4]){slot}, 1 + holes,
	           holes);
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
			add_before_holes(slot, below(random, 50) ? 0 : below(random, 4));
		if (below(random, 200) == 0)
			skip_ids(below(random, G_N_ELEMENTS(no_addresses)));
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

static void start_libgc(bool knows_arrays)
{
	libgc = (struct libgc){.GC_base = GC_base,
	                       .GC_get_size_map_at = GC_get_size_map_at,
	                       .GC_is_marked = GC_is_marked,
	                       .version = GC_get_version(),
	                       .GC_set_mark_bit = GC_set_mark_bit,
	                       .GC_clear_mark_bit = GC_clear_mark_bit,
	                       .GC_get_kind_and_size = GC_get_kind_and_size};
	if (knows_arrays)
		libgc.arrays = libgc_arrays();
	GC_INIT();
}

START_TEST(reads_marks_as_libgc_does)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	start_libgc(_i % 2);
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

static unsigned deaths;

static void check_unmarked(uint64_t first_id, size_t count, const detail_t *slots)
{
	for (size_t i = 0; i < count; i++, deaths++) {
		ck_assert_uint_eq(ids[slots[i]], first_id + i);
		ck_assert(!GC_base(objects[slots[i]]) || !GC_is_marked(objects[slots[i]]));
		ids[slots[i]] = 0;
	}
}

static void sweep_and_compare(GC_EventType event)
{
	if (event != GC_EVENT_RECLAIM_END)
		return;
	ledger_sweep_unmarked(GC_get_heap_size(), check_unmarked);
	for (unsigned slot = 0; slot < SLOTS; slot++)
		if (ids[slot] && (!GC_base(objects[slot]) || !GC_is_marked(objects[slot]) ||
		                  ledger_address(*ledger_find_id(ids[slot])) != objects[slot]))
			ck_abort_msg("slot %u is wrong", slot);
}

static void change_slot(GRand *random, unsigned slot)
{
	if (!ids[slot]) {
		objects[slot] =
		        GC_malloc_kind(below(random, slot % 50 ? 200 : 20000), (int)slot % 2);
		ledger_test_roots[slot] = objects[slot];
		ids[slot] = ledger_next_id();
		ledger_add((uintptr_t *)&objects[slot], &(detail_t){slot}, 1, 0);
	} else if (ledger_test_roots[slot] && below(random, 4) == 0) {
		ledger_remove(ledger_find(objects[slot]));
		GC_free(objects[slot]);
		ids[slot] = 0;
	}
	if (!ids[slot] || below(random, 2))
		ledger_test_roots[slot] = NULL;
}

/* Objects die young and old, and their blocks and headers are used again. */
START_TEST(finds_each_death_at_its_collection)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	start_libgc(_i % 3);
	ledger_reset(true);
	objects = g_new(void *, SLOTS);
	GC_set_on_collection_event(sweep_and_compare);
	for (int round = 0; round < 60; round++) {
		for (unsigned i = below(random, round % 10 ? SLOTS / 4 : 4 * SLOTS); i > 0; i--)
			change_slot(random, below(random, SLOTS));
		skip_ids(below(random, G_N_ELEMENTS(no_addresses)));
		GC_gcollect();
	}
	ck_assert_uint_gt(deaths, SLOTS);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, finds_each_death_at_its_collection, 0, 6);
	tcase_add_loop_test(tests, agrees_with_an_array, 0, 6);
	tcase_add_loop_test(tests, reads_marks_as_libgc_does, 0, 6);
}
