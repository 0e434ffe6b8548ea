#include "finalizer_table.h"

#include "releases.h"

enum {
	VARIABLES = 256, /* of GC_arrays, among which is the table's */
	LONGEST_CHAIN = 1 << 16,
	MOST_ATTEMPTS = 8,
};

/* Releases differ in which of the last words is the procedure that marks for its order. */
struct entry {
	GC_hidden_pointer object;
	const struct entry *next;
	GC_finalization_proc finalizer;
	const void *rest[3];
};

/* libgc's lock guards these. */
static const struct entry *const *const *table;
static size_t procedure_word;
static const void *procedures[ORDER_NONE + 1];
static _Atomic unsigned attempts[ORDER_NONE + 1];

static size_t size_of(const void *object)
{
	size_t size = 0;
	return object && libgc.GC_base((void *)object) == object &&
	                       libgc.GC_get_kind_and_size(object, &size) == GC_I_NORMAL
	               ? size
	               : 0;
}

/* Their number is a power of two, and libgc may have rounded the size up. */
static size_t buckets_of(const struct entry *const *buckets)
{
	const size_t words = size_of(buckets) / sizeof(void *);
	return words ? (size_t)1 << (63 - __builtin_clzl(words)) : 0;
}

static const struct entry *find(const struct entry *const *buckets, const void *object)
{
	for (size_t i = buckets_of(buckets); i-- > 0;) {
		size_t length = 0;
		for (const struct entry *entry = buckets[i];
		     size_of(entry) >= sizeof *entry && length++ < LONGEST_CHAIN;
		     entry = entry->next)
			if (entry->object == GC_HIDE_POINTER(object))
				return entry;
	}
	return NULL;
}

struct lesson {
	const void *object;
	enum finalizer_order order;
};

static void *learn(void *data)
{
	const struct lesson *lesson = data;
	const struct entry *const *const *variables = (const void *)libgc.arrays.start;
	/* From the last, since an earlier one may hold the address of the table's block for a
	 * while. */
	for (size_t i = release_has_known_layout() ? VARIABLES : 0; i-- > 0;) {
		const struct entry *entry = find(variables[i], lesson->object);
		for (size_t word = 0; entry && word < sizeof entry->rest / sizeof *entry->rest;
		     word++) {
			if (!libgc_contains(entry->rest[word]))
				continue;
			table = &variables[i];
			procedure_word = word;
			procedures[lesson->order] = entry->rest[word];
			attempts[lesson->order] = MOST_ATTEMPTS;
			return NULL;
		}
	}
	return NULL;
}

/* It takes another attempt if another thread's collection has run that finalizer already. */
void finalizer_table_learn(void *object, enum finalizer_order order)
{
	if (PEEK(attempts[order]) >= MOST_ATTEMPTS || libgc.GC_get_find_leak())
		return;
	attempts[order]++;
	libgc.GC_call_with_alloc_lock(learn, &(struct lesson){libgc.GC_base(object), order});
}

bool finalizer_table_visit(void (*visit)(void *object, enum finalizer_order order, void *data),
                           void *data)
{
	bool knows_all = true;
	for (enum finalizer_order order = 0; order < ORDER_NONE; order++)
		knows_all &= !attempts[order] || procedures[order];
	for (size_t i = table ? buckets_of(*table) : 0; i-- > 0;) {
		for (const struct entry *entry = (*table)[i]; entry; entry = entry->next) {
			enum finalizer_order order = 0;
			while (order < ORDER_NONE &&
			       procedures[order] != entry->rest[procedure_word])
				order++;
			if (order != ORDER_NONE)
				visit(GC_REVEAL_POINTER(entry->object), order, data);
		}
	}
	return knows_all;
}

/* The queue's head follows the table's variable. libgc goes on asking for the object's mark. */
void finalizer_table_disarm(GC_finalization_proc finalizer)
{
	for (struct entry *entry = table ? (struct entry *)(uintptr_t)table[1] : NULL;
	     size_of(entry) >= sizeof *entry; entry = (struct entry *)(uintptr_t)entry->next)
		if (entry->finalizer == finalizer)
			entry->object = (uintptr_t)entry;
}
