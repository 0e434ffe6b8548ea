#include "lock_waits.h"

#include "base/dynamic.h"
#include "base/lock.h"
#include "base/memory.h"
#include "libgc/libgc.h"
#include "objects/log.h"
#include "short_stack.h"
#include "snapshots/in_copy.h"
#include "trace/modules.h"
#include "trace/output.h"

#include <sys/single_threaded.h>

enum { PLACES = 1024, MOST_PROBES = 16 };

/* The waits that had one stack. The last place is for those that found no room in the table. */
struct place {
	_Atomic uint64_t key; /* a hash of the stack and of the output's epoch, or 0 */
	_Atomic bool is_ready;
	struct short_stack stack;
	_Atomic uint64_t waits, wait_ns, stalled_ns;
	/* The records lock guards the rest. */
	const struct site *site;
	uint64_t size, written_waits;
};

typedef int locker(pthread_mutex_t *mutex);

static locker *real_lock;
static struct region table;
static _Atomic uint32_t table_epoch; /* of the output that the table is for */
static _Atomic bool has_waits;
static _Atomic unsigned collection_events;
static _Atomic uint64_t last_end; /* of any thread's wait */
static THREAD_LOCAL struct place *awaits_site;

static struct place *place_at(size_t index)
{
	return (struct place *)table.start + index;
}

static struct place *place_for(const struct short_stack *stack)
{
	uint64_t key = stack->entry;
	for (size_t i = 0; i < stack->depth; i++)
		key = hash_mix(key, stack->frames[i]);
	key |= UINT64_C(1) << 63;
	for (size_t i = 0; i < MOST_PROBES; i++) {
		struct place *place = place_at((key + i) % PLACES);
		uint64_t seen = 0;
		if (atomic_compare_exchange_strong(&place->key, &seen, key)) {
			place->stack = *stack;
			place->is_ready = true;
		}
		if (!seen || seen == key)
			return place;
	}
	place_at(PLACES)->is_ready = true;
	return place_at(PLACES);
}

void lock_waits_note_collection(void)
{
	POKE(collection_events, PEEK(collection_events) + 1);
}

static unsigned interludes(void)
{
	return PEEK(collection_events) + in_copy_attempts();
}

/*
 * Only the time since the previous wait ended counts as stalled, so no moment counts twice. The
 * allocation is sent down the slow path now and then, where its site and size are known.
 */
static void count_wait(struct place *place, uint64_t start, uint64_t end)
{
	const uint64_t previous = atomic_exchange(&last_end, end), waits = ++place->waits;
	place->wait_ns += end - start;
	place->stalled_ns += end > previous ? end - (start > previous ? start : previous) : 0;
	POKE(has_waits, true);
	if (waits & (waits - 1))
		return;
	awaits_site = place;
	log_interrupt();
}

/* The stack is walked first, since the other threads would have to wait for it afterwards. */
static __attribute__((noinline)) int wait_for(pthread_mutex_t *mutex)
{
	struct short_stack stack;
	short_stack_take(&stack);
	struct place *place = place_for(&stack);
	const unsigned before = interludes();
	const uint64_t start = clock_now();
	const int error = real_lock(mutex);
	if (!error && interludes() == before)
		count_wait(place, start, clock_now());
	return error;
}

/* libgc's marker threads neither allocate nor pass through a hook. */
static bool is_programs_call(void)
{
	return (activity_now() == IN_LIBGC || (activity_now() == IN_PROGRAM && own_log.log)) &&
	       !activity_is_collecting() && !lock_is_held() && output_epoch() &&
	       output_epoch() == table_epoch;
}

/* If libgc is linked into the executable, the program's own calls come here too. */
static int lock_and_measure(pthread_mutex_t *mutex)
{
	if (!libgc_contains(CALLER) || !is_programs_call())
		return real_lock(mutex);
	return pthread_mutex_trylock(mutex) == 0 ? 0 : wait_for(mutex);
}

/*
 * With lazy binding the word points into its own module until the first call. An executable may
 * keep the function's address in a word that is not for calls, and that must not change.
 */
static void replace_lock(const struct dl_phdr_info *module, struct binding binding,
                         __attribute__((unused)) void *data)
{
	const struct span own = module_span(binding.word);
	if (strcmp(binding.name, "pthread_mutex_lock") != 0 ||
	    (!binding.is_call && !libgc_contains(binding.word)))
		return;
	locker *bound = (locker *)*binding.word;
	bound = span_contains(own, (const void *)bound) ? pthread_mutex_lock : bound;
	if (span_contains(own, (const void *)bound))
		return;
	real_lock = bound;
	atomic_thread_fence(memory_order_release);
	dynamic_patch(module, binding.word, (uintptr_t)lock_and_measure);
}

static void start_measuring(void)
{
	struct dl_find_object found;
	struct dl_phdr_info module = {0};
	if (table.start) {
		region_clear(&table);
	} else if (!process_is_sandboxed() && libgc.GC_thread_is_registered &&
	           module_find((const void *)libgc.GC_get_version, &found) &&
	           region_reserve(&table, (PLACES + 1) * sizeof(struct place))) {
		module.dlpi_addr = found.dlfo_link_map->l_addr;
		module.dlpi_phnum = (ElfW(Half))module_segments(&found, &module.dlpi_phdr);
		dynamic_visit_bindings(&module, replace_lock, NULL);
	}
	has_waits = false;
	table_epoch = output_epoch();
}

void lock_waits_note_birth(const struct site *site, const void *caller, size_t size)
{
	if (!__libc_single_threaded && PEEK(table_epoch) != output_epoch())
		start_measuring();
	struct place *place = awaits_site;
	if (LIKELY(!place))
		return;
	awaits_site = NULL;
	if (site && place->is_ready && place->stack.frames[0] == (uintptr_t)caller) {
		place->site = site;
		place->size = size;
	}
	lock_waits_write(false);
}

void lock_waits_write(bool is_last)
{
	if (!PEEK(has_waits) || table_epoch != output_epoch())
		return;
	for (size_t i = 0; i <= PLACES; i++) {
		struct place *place = place_at(i);
		const uint64_t waits = PEEK(place->waits), written = place->written_waits;
		if (!place->is_ready || waits <= written + (is_last ? 0 : written / 8))
			continue;
		place->written_waits = waits;
		modules_write_for(&place->stack.entry, place->stack.entry != 0);
		modules_write_for(place->stack.frames, place->stack.depth);
		output_write(&RECORD_WITH_BYTES(
		        lock_wait, place->stack.frames, place->stack.depth * sizeof(uintptr_t),
		        .place = i, .waits = waits, .wait_ns = place->wait_ns,
		        .stalled_ns = place->stalled_ns, .entry = place->stack.entry,
		        .site_id = place->site ? place->site->number : 0, .size = place->size,
		        .has_site = place->site != NULL));
	}
}
