#include "finalizer_table.h"

#include "inspect/finalizer_entries.h"
#include "own_process.h"
#include "releases.h"

enum { MOST_ATTEMPTS = 8 };

/* libgc's lock guards these. */
static const uintptr_t *table; /* libgc's variable */
static size_t procedure_word;
static uintptr_t procedures[ORDER_NONE + 1];
static _Atomic unsigned attempts[ORDER_NONE + 1];

/* A search for the entry of a finalizer that has just been registered. */
struct search {
	const void *object;
	enum finalizer_order order;
	const uintptr_t *variable; /* the word of GC_arrays that is being tried as the table */
	bool is_done;
};

static void learn_from_entry(__attribute__((unused)) uintptr_t address,
                             const struct finalizer_entry *entry, void *data)
{
	struct search *search = data;
	if (entry->object != GC_HIDE_POINTER(search->object))
		return;
	for (size_t i = 0; !search->is_done && i < sizeof entry->rest / sizeof *entry->rest; i++) {
		if (!libgc_contains((const void *)entry->rest[i]))
			continue;
		table = search->variable;
		procedure_word = i;
		procedures[search->order] = entry->rest[i];
		attempts[search->order] = MOST_ATTEMPTS;
		search->is_done = true;
	}
}

/* The search runs backwards, since an earlier variable may briefly hold the table's address too. */
static void *learn(void *data)
{
	struct search *search = data;
	for (size_t i = release_has_known_layout() ? FINALIZER_TABLE_WORDS : 0;
	     !search->is_done && i-- > 0;) {
		search->variable = (const uintptr_t *)libgc.arrays.start + i;
		finalizer_entries_in_table(&own_process, *search->variable, learn_from_entry,
		                           search);
	}
	return NULL;
}

/* An attempt fails if another thread's collection has already run the new finalizer. */
void finalizer_table_learn(void *object, enum finalizer_order order)
{
	if (PEEK(attempts[order]) >= MOST_ATTEMPTS || libgc.GC_get_find_leak())
		return;
	attempts[order]++;
	libgc.GC_call_with_alloc_lock(learn,
	                              &(struct search){libgc.GC_base(object), .order = order});
}

struct ordered_visit {
	ordered_visitor *visit;
	void *data;
};

static void visit_if_ordered(__attribute__((unused)) uintptr_t address,
                             const struct finalizer_entry *entry, void *data)
{
	const struct ordered_visit *outer = data;
	enum finalizer_order order = 0;
	while (order < ORDER_NONE && procedures[order] != entry->rest[procedure_word])
		order++;
	if (order != ORDER_NONE)
		outer->visit(GC_REVEAL_POINTER(entry->object), order, outer->data);
}

bool finalizer_table_visit(ordered_visitor *visit, void *data)
{
	bool is_whole = !table || finalizer_entries_in_table(&own_process, *table, visit_if_ordered,
	                                                     &(struct ordered_visit){visit, data});
	for (enum finalizer_order order = 0; order < ORDER_NONE; order++)
		is_whole &= !attempts[order] || procedures[order];
	return is_whole;
}

bool finalizer_table_is_known(void)
{
	return table;
}

struct plain_visit {
	finalizable_visitor *visit;
	void *data;
	bool is_queued;
};

static void visit_plainly(__attribute__((unused)) uintptr_t address,
                          const struct finalizer_entry *entry, void *data)
{
	const struct plain_visit *outer = data;
	outer->visit(outer->is_queued ? (void *)entry->object : GC_REVEAL_POINTER(entry->object),
	             entry->finalizer, outer->is_queued, outer->data);
}

void finalizer_table_visit_all(finalizable_visitor *visit, void *data)
{
	if (!table)
		return;
	finalizer_entries_in_table(&own_process, *table, visit_plainly,
	                           &(struct plain_visit){visit, data, false});
	finalizer_entries_in_list(&own_process, table[1], SIZE_MAX, visit_plainly,
	                          &(struct plain_visit){visit, data, true});
}

/* libgc still asks for the mark of an entry's object, so the entry becomes its own object. */
static void disarm(uintptr_t address, const struct finalizer_entry *entry, void *finalizer)
{
	if (entry->finalizer == (uintptr_t)finalizer)
		((struct finalizer_entry *)address)->object = address;
}

void finalizer_table_disarm(GC_finalization_proc finalizer)
{
	if (table)
		finalizer_entries_in_list(&own_process, table[1], SIZE_MAX, disarm,
		                          (void *)finalizer);
}
