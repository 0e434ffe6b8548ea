/*
 * Runs Tarjan's algorithm for strongly connected components on the unmarked objects, starting from
 * those with ordered finalizers. It does not recurse, because paths can be very long.
 */
#include "finalizer_cycles.h"

#include "libgc/block_headers.h"
#include "libgc/finalizer_table.h"
#include "libgc/layout.h"
#include "objects/log.h"
#include "trace/output.h"

/*
 * Vertices refer to each other by position, starting at 1. `caller` is the parent in the search,
 * `below` is the next vertex on Tarjan's stack, and `same_bucket` is the next in a hash chain.
 */
struct vertex {
	void *object;
	struct scanned scanned;
	size_t word;          /* the index of the next word to follow */
	uint32_t number, low; /* Tarjan's index and low link; 0 until the vertex is visited */
	uint32_t caller, below, same_bucket;
	enum finalizer_order order;
	bool is_done; /* the vertex's component is known */
};

struct search {
	struct finalizer_cycles *cycles;
	struct region vertices, buckets;
	uint32_t count, mask;
	uint32_t visited, top;
	bool failed;
};

static struct vertex *vertex_at(const struct search *search, uint32_t position)
{
	return (struct vertex *)search->vertices.start + position;
}

static uint32_t *bucket_of(const struct search *search, const void *object)
{
	return (uint32_t *)search->buckets.start + (hash_mix(0, (uintptr_t)object) & search->mask);
}

static void enter_in_bucket(struct search *search, uint32_t position)
{
	uint32_t *bucket = bucket_of(search, vertex_at(search, position)->object);
	vertex_at(search, position)->same_bucket = *bucket;
	*bucket = position;
}

static bool make_room(struct search *search)
{
	if (search->count >= INT32_MAX ||
	    !region_reserve(&search->vertices, (search->count + 2) * sizeof(struct vertex)))
		return false;
	if (search->count < search->mask)
		return true;
	const size_t buckets = search->mask ? 2 * ((size_t)search->mask + 1) : 1024;
	if (!region_reserve(&search->buckets, buckets * sizeof(uint32_t)))
		return false;
	memset(search->buckets.start, 0, buckets * sizeof(uint32_t));
	search->mask = (uint32_t)buckets - 1;
	for (uint32_t position = 1; position <= search->count; position++)
		enter_in_bucket(search, position);
	return true;
}

/*
 * Returns which words of the object libgc scans. The object must be unmarked, and is left unmarked.
 */
static struct scanned scanned_of(void *object)
{
	size_t size = 0;
	bool marked;
	if (libgc.GC_get_kind_and_size(object, &size) == GC_I_PTRFREE)
		return (struct scanned){0};
	const uintptr_t descriptor = layout_mark_again(object, 0, &marked);
	libgc.GC_clear_mark_bit(object);
	return layout_scanned(&target_valid_memory, (uintptr_t)object, size, descriptor);
}

/* Returns the position of the object's vertex, adding one if needed, or 0 if memory ran out. */
static uint32_t position_of(struct search *search, void *object)
{
	uint32_t position = search->mask ? *bucket_of(search, object) : 0;
	while (position && vertex_at(search, position)->object != object)
		position = vertex_at(search, position)->same_bucket;
	if (position || (search->failed |= !make_room(search)))
		return position;
	*vertex_at(search, ++search->count) =
	        (struct vertex){object, scanned_of(object), .order = ORDER_NONE};
	enter_in_bucket(search, search->count);
	return search->count;
}

/* Returns true if a pointer this far into the object would keep the object alive. */
static bool interior_counts(void *object, size_t offset)
{
	const bool all_count = libgc.GC_get_all_interior_pointers();
	bool marked = all_count;
	if (offset >= libgc_block_size())
		return all_count && !block_header_ignores_off_page(object);
	if (!all_count) {
		layout_mark_again(object, offset, &marked);
		libgc.GC_clear_mark_bit(object);
	}
	return marked;
}

/* Returns the unmarked object that this word of the vertex points to, or null. */
static void *target_of(const struct vertex *vertex, size_t word)
{
	char *address = ((char **)vertex->object)[word],
	     *object = layout_is_scanned(vertex->scanned, word) ? libgc.GC_base(address) : NULL;
	return object && !libgc.GC_is_marked(object) &&
	                       (address == object ||
	                        interior_counts(object, (size_t)(address - object)))
	               ? object
	               : NULL;
}

static void pin(struct search *search, struct pinned pinned)
{
	struct finalizer_cycles *cycles = search->cycles;
	if ((search->failed |=
	     !region_reserve(&cycles->pinned, (cycles->count + 1) * sizeof pinned)))
		return;
	((struct pinned *)cycles->pinned.start)[cycles->count++] = pinned;
	libgc.GC_set_mark_bit(pinned.object);
}

/* Pins an object and all that it leads to. The search has already visited all of those objects. */
static void pin_from(struct search *search, struct pinned first)
{
	size_t next = search->cycles->count;
	for (pin(search, first); next < search->cycles->count && !search->failed; next++) {
		void *object = ((struct pinned *)search->cycles->pinned.start)[next].object;
		const struct vertex vertex = *vertex_at(search, position_of(search, object));
		for (size_t word = 0; word < vertex.scanned.words; word++)
			if ((object = target_of(&vertex, word)))
				pin(search, (struct pinned){.object = object});
	}
}

static size_t header_of(void *object)
{
	size_t size = 0;
	const size_t header = libgc.GC_get_debug_header_size();
	libgc.GC_get_kind_and_size(object, &size);
	return layout_has_debug_header(object, (uintptr_t)object, size, header) ? header : 0;
}

/*
 * Finds the pointer that closes a cycle through `finalized`. It looks in the members of the
 * component, which lie on Tarjan's stack above `end`. The result has a null holder if there is no
 * cycle.
 */
static struct pinned closing_word(const struct search *search, uint32_t end,
                                  const struct vertex *finalized)
{
	const bool is_alone = vertex_at(search, search->top)->below == end;
	if (is_alone && finalized->order == ORDER_IGNORE_SELF)
		return (struct pinned){0};
	for (uint32_t at = search->top; at != end; at = vertex_at(search, at)->below) {
		const struct vertex *holder = vertex_at(search, at);
		for (size_t word = 0;
		     (is_alone || holder != finalized) && word < holder->scanned.words; word++)
			if (target_of(holder, word) == finalized->object)
				return (struct pinned){finalized->object, holder->object,
				                       word * sizeof(void *) -
				                               header_of(holder->object)};
	}
	return (struct pinned){0};
}

static void finish_component(struct search *search, uint32_t root)
{
	const uint32_t end = vertex_at(search, root)->below;
	const struct vertex *finalized = NULL;
	bool is_uncertain = false;
	for (uint32_t at = search->top; at != end; at = vertex_at(search, at)->below) {
		struct vertex *member = vertex_at(search, at);
		member->is_done = true;
		is_uncertain |= member->scanned.is_uncertain;
		finalized = member->order == ORDER_NONE ? finalized : member;
	}
	const struct pinned first =
	        finalized ? closing_word(search, end, finalized) : (struct pinned){0};
	search->top = end;
	if (first.holder) {
		search->cycles->doubts |= is_uncertain ? WIRE_END_CYCLES_BY_PROCEDURE : 0;
		pin_from(search, first);
	}
}

static uint32_t begin_visit(struct search *search, uint32_t position, uint32_t caller)
{
	struct vertex *vertex = vertex_at(search, position);
	vertex->number = vertex->low = ++search->visited;
	vertex->caller = caller;
	vertex->below = search->top;
	return search->top = position;
}

static void lower(struct vertex *vertex, uint32_t low)
{
	vertex->low = low < vertex->low ? low : vertex->low;
}

/* Follows one word of the vertex, or backtracks if none is left. Returns the next vertex. */
static uint32_t step(struct search *search, uint32_t at)
{
	struct vertex *vertex = vertex_at(search, at);
	if (vertex->word == vertex->scanned.words) {
		const uint32_t caller = vertex->caller;
		if (vertex->low == vertex->number)
			finish_component(search, at);
		else
			lower(vertex_at(search, caller), vertex->low);
		return caller;
	}
	void *object = target_of(vertex, vertex->word++);
	const uint32_t next = object ? position_of(search, object) : 0;
	if (next && !vertex_at(search, next)->number)
		return begin_visit(search, next, at);
	if (next && !vertex_at(search, next)->is_done)
		lower(vertex_at(search, at), vertex_at(search, next)->number);
	return at;
}

static void add_finalized(void *object, enum finalizer_order order, void *search)
{
	const uint32_t position = libgc.GC_is_marked(object) ? 0 : position_of(search, object);
	if (position)
		vertex_at(search, position)->order = order;
}

void finalizer_cycles_mark(struct finalizer_cycles *cycles)
{
	struct search search = {.cycles = cycles};
	finalizer_cycles_clear(cycles);
	if (!finalizer_table_visit(add_finalized, &search))
		cycles->doubts = WIRE_END_CYCLES_UNLISTED;
	for (uint32_t start = 1, finalized = search.count; start <= finalized; start++)
		for (uint32_t at =
		             vertex_at(&search, start)->number ? 0 : begin_visit(&search, start, 0);
		     at && !search.failed;)
			at = step(&search, at);
	cycles->doubts |= search.failed ? WIRE_END_CYCLES_NO_MEMORY : 0;
	region_release(&search.vertices);
	region_release(&search.buckets);
}

void finalizer_cycles_unmark(const struct finalizer_cycles *cycles)
{
	for (size_t i = 0; i < cycles->count; i++)
		libgc.GC_clear_mark_bit(((const struct pinned *)cycles->pinned.start)[i].object);
}

static uint64_t id_of(const void *object)
{
	const uintptr_t *entry = ledger_find(object);
	return entry ? ledger_id(entry) : 0;
}

void finalizer_cycles_write(const struct finalizer_cycles *cycles)
{
	static struct wire_pinned rows[RECORD_BYTES / sizeof(struct wire_pinned)];
	static uint64_t searches;
	const struct pinned *all = cycles->pinned.start;
	if (!cycles->count && !searches)
		return;
	searches++;
	size_t done = 0;
	do {
		uint32_t count = 0;
		for (; done < cycles->count && count < sizeof rows / sizeof *rows; done++)
			rows[count++] = (struct wire_pinned){
			        id_of(all[done].object), id_of(all[done].holder),
			        all[done].holder ? all[done].offset + 1 : 0};
		output_write(
		        &RECORD_WITH_BYTES(cycles, rows, count * sizeof *rows, .search = searches));
	} while (done < cycles->count);
}

void finalizer_cycles_clear(struct finalizer_cycles *cycles)
{
	region_release(&cycles->pinned);
	*cycles = (struct finalizer_cycles){0};
}
