#include "readings.h"

#include "nim_types.h"

enum { RECENT_KEPT = 16, ADDRESS_LIMIT_BITS = 48 };

/* What is known of one claim. It saves the work that would be the same for millions of objects. */
struct memo {
	uint16_t readings[FITS];
	uint16_t kept[RECENT_KEPT]; /* readings that this claim does not change */
	size_t size;                /* of the latest object that `has_rival` was found for */
	bool is_scanned, has_rival;
	bool is_sequence;
	const struct plan *plan;
};

struct readings {
	struct layouts *layouts;
	struct claims *claims;
	GArray *all;
	GPtrArray *memos;  /* by the claim's number */
	GHashTable *plans; /* by layout */
};

static void plan_free(void *data)
{
	struct plan *plan = data;
	g_array_unref(plan->fixed);
	g_array_unref(plan->repeated);
	g_free(plan);
}

struct readings *readings_new(struct layouts *layouts, struct claims *claims)
{
	const struct readings readings = {
	        layouts, claims,
	        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct reading)), FIRST_READING),
	        g_ptr_array_new_with_free_func(g_free),
	        g_hash_table_new_full(NULL, NULL, NULL, plan_free)};
	return g_memdup2(&readings, sizeof readings);
}

void readings_free(struct readings *readings)
{
	g_array_unref(readings->all);
	g_ptr_array_unref(readings->memos);
	g_hash_table_unref(readings->plans);
	g_free(readings);
}

const GArray *readings_all(const struct readings *readings)
{
	return readings->all;
}

static struct memo *new_memo(struct readings *readings, const struct claim *claim)
{
	struct memo *memo = g_new0(struct memo, 1);
	memo->is_sequence = claim->layout && nim_is_sequence(claim->layout->shape);
	if (claim->number >= readings->memos->len)
		g_ptr_array_set_size(readings->memos, (int)claim->number + 1);
	return readings->memos->pdata[claim->number] = memo;
}

static inline struct memo *memo_of(struct readings *readings, const struct claim *claim)
{
	struct memo *memo =
	        claim->number < readings->memos->len ? readings->memos->pdata[claim->number] : NULL;
	return G_LIKELY(memo) ? memo : new_memo(readings, claim);
}

/* libgc follows only aligned pointers. */
static GArray *fields_in(struct readings *readings, const struct layout *layout, uint64_t start,
                         uint64_t size)
{
	GArray *fields = g_array_new(FALSE, FALSE, sizeof(struct typed_field));
	for (size_t word = 0;
	     !layout->is_pointer_free && start % sizeof word == 0 && word < size / sizeof word;
	     word++) {
		const struct claim *claim =
		        claims_at(readings->claims, layout->shape, start + word * sizeof word);
		if (claim)
			g_array_append_vals(fields,
			                    &(struct typed_field){.word = word, .claim = claim}, 1);
	}
	return fields;
}

/* It is called only for a layout that some object has room for, which bounds the work. */
static const struct plan *plan_of(struct readings *readings, const struct layout *layout)
{
	struct plan *plan = g_hash_table_lookup(readings->plans, layout);
	if (plan || !layout)
		return plan;
	const bool is_usable =
	        layout->open_stride % sizeof(uintptr_t) == 0 && layout->open_stride < UINT16_MAX;
	plan = g_new(struct plan, 1);
	*plan = (struct plan){
	        fields_in(readings, layout, 0,
	                  layout->open_stride ? layout->open_at : layout->size),
	        fields_in(readings, layout, layout->open_at, is_usable ? layout->open_stride : 0)};
	g_hash_table_insert(readings->plans, (void *)layout, plan);
	return plan;
}

static bool is_of_library(const struct layout *layout)
{
	const char *name = layout->shape->name;
	return name && (g_str_has_prefix(name, "std::") || g_str_has_prefix(name, "__gnu_cxx::"));
}

/*
 * A rival is a record that begins with the layout, and that could also be in this slot. These
 * cannot: one that a --trace build never allocates, and the C++ library's wrappers around the
 * user's types. Any table of pointers has room for a flexible record, so only its contents can
 * tell.
 */
static bool find_rival(struct layouts *layouts, struct layout *layout, struct body body)
{
	FOR_EACH (const struct layout, other, layouts_extenders(layouts, layout))
		if ((other->is_noted || !layout->is_noted) &&
		    (is_of_library(layout) || !is_of_library(other)) &&
		    (other->is_pointer_free || body.block->descriptor) &&
		    (slot_fits(body.size, other->size) ||
		     (other->open_stride && other->size <= body.size &&
		      layout->shape->kind != SHAPE_POINTER)))
			return true;
	return false;
}

static inline bool has_rival(struct readings *readings, struct memo *memo, struct layout *layout,
                             struct body body)
{
	const bool is_scanned = body.block->descriptor;
	if (memo->size != body.size || memo->is_scanned != is_scanned) {
		memo->has_rival = find_rival(readings->layouts, layout, body);
		memo->size = body.size;
		memo->is_scanned = is_scanned;
	}
	return memo->has_rival;
}

/* 1 and -1 are the usual marks for a deleted entry of a table. */
static bool may_be_pointer(uintptr_t word)
{
	return word + 1 <= 2 || (word >= TARGET_PAGE && !(word >> ADDRESS_LIMIT_BITS));
}

static bool may_be_array(struct readings *readings, const struct layout *layout, struct body body)
{
	const size_t count = body.size / layout->size, stride = layout->size / sizeof(uintptr_t);
	if (!body.block->descriptor)
		return true;
	const GArray *fields = plan_of(readings, layout)->fixed;
	for (size_t i = 0; fields->len && i < count; i++)
		FOR_EACH_ITEM (const struct typed_field, field, fields)
			if (!may_be_pointer(body.words[i * stride + field->word]))
				return false;
	return is_zero_after(body.words, body.size, count * layout->size);
}

/* The last word of an object of another kind may be the descriptor that libgc has added. */
static inline bool is_exactly(const struct layout *layout, struct body body)
{
	if (body.block->kind > KIND_ATOMIC_UNCOLLECTABLE)
		return slot_fits(body.size, layout->size) ||
		       slot_fits(body.size, layout->size + sizeof(uintptr_t));
	return slot_fits(body.size, layout->size) &&
	       (!body.block->descriptor || is_zero_after(body.words, body.size, layout->size));
}

/* A class cannot contain itself, so an object that has its vtable twice is an array or a holder. */
static enum fit fit_of_unknown_class(struct body body)
{
	for (size_t i = 1; i < body.size / sizeof *body.words; i++)
		if (body.words[i] == body.words[0])
			return FIT_NOT;
	return FIT_ONE;
}

/* A string has one more byte than its capacity. */
static enum fit fit_of_sequence(const struct layout *layout, struct body body)
{
	const uint64_t bytes = body.size >= 2 * sizeof *body.words
	                               ? nim_sequence_bytes(body.words, layout->open_stride)
	                               : 0;
	return bytes && (slot_fits(body.size, bytes) || slot_fits(body.size, bytes + 1)) ? FIT_ONE
	                                                                                 : FIT_NOT;
}

static inline enum fit fit_of(struct readings *readings, const struct claim *claim,
                              struct body body)
{
	struct layout *layout = claim->layout;
	struct memo *memo = memo_of(readings, claim);
	if (claim->kind == CLAIM_STORAGE)
		return !layout || layout->size <= body.size ? FIT_ARRAY : FIT_NOT;
	if (!layout)
		return claim->kind == CLAIM_HEADER ? fit_of_unknown_class(body) : FIT_NOT;
	const enum shape_kind kind = layout->shape->kind;
	if (body.size < layout->size ||
	    (body.block->descriptor ? kind == SHAPE_NUMBER : !layout->is_pointer_free))
		return FIT_NOT;
	if (memo->is_sequence)
		return fit_of_sequence(layout, body);
	if (claim->kind != CLAIM_POINTER)
		return is_exactly(layout, body) || layout->open_stride ? FIT_ONE
		       : claim->kind == CLAIM_LINK                     ? FIT_NOT
		                                                       : FIT_START;
	if (has_rival(readings, memo, layout, body))
		return FIT_START;
	if (kind == SHAPE_RECORD && (layout->open_stride || is_exactly(layout, body)))
		return FIT_ONE;
	return !layouts_are_of_nim(readings->layouts) &&
	                       (kind != SHAPE_RECORD || body.size / 2 >= layout->size) &&
	                       may_be_array(readings, layout, body)
	               ? FIT_ARRAY
	               : FIT_START;
}

static bool claims_objects(const GArray *fields)
{
	FOR_EACH_ITEM (const struct typed_field, field, fields)
		if (field->claim->kind != CLAIM_NO_TYPE)
			return true;
	return false;
}

static uint16_t new_reading(struct readings *readings, const struct claim *claim, enum fit fit)
{
	if (readings->all->len > UINT16_MAX)
		return NO_READING;
	const struct plan *plan = plan_of(readings, claim->layout);
	const struct reading reading = {
	        claim, fit, plan,
	        claim->element ||
	                (plan && (claims_objects(plan->fixed) || claims_objects(plan->repeated)))};
	return (uint16_t)(g_array_append_val(readings->all, reading)->len - 1);
}

static inline uint16_t reading_of(struct readings *readings, const struct claim *claim,
                                  struct body body)
{
	const enum fit fit = fit_of(readings, claim, body);
	uint16_t *number = &memo_of(readings, claim)->readings[fit];
	return fit && !*number ? (*number = new_reading(readings, claim, fit)) : *number;
}

/* Returns the one member of a union that the object could be, or null. */
static const struct claim *only_member(struct readings *readings, const struct claim *claim,
                                       struct body body)
{
	const struct claim *found = NULL;
	for (; claim; claim = claim->other) {
		if (!fit_of(readings, claim, body))
			continue;
		if (found)
			return NULL;
		found = claim;
	}
	return found;
}

static bool begins_with(struct readings *readings, const struct layout *outer, struct layout *inner)
{
	return outer && inner &&
	       g_ptr_array_find((GPtrArray *)layouts_extenders(readings->layouts, inner), outer,
	                        NULL);
}

/* Whether a claim cannot change an object's reading, whatever the object is. */
static bool leaves_as_it_is(struct readings *readings, const struct reading *old,
                            const struct claim *claim)
{
	const struct claim *known = old->claim;
	if (claim->kind == CLAIM_STORAGE)
		return known->kind == CLAIM_STORAGE && known->name == claim->name;
	if (known->kind == CLAIM_STORAGE)
		return true;
	if (known->layout == claim->layout)
		return old->fit != FIT_START || known->kind == claim->kind;
	if (begins_with(readings, claim->layout, known->layout))
		return false;
	return claim->kind == CLAIM_LINK || known->kind == CLAIM_HEADER ||
	       begins_with(readings, known->layout, claim->layout);
}

/* If the object was read as an array of its first member, its words have made false claims. */
static bool agrees(struct readings *readings, const struct reading *old, const struct claim *claim)
{
	const struct claim *known = old->claim;
	if (known->kind == CLAIM_STORAGE)
		return false;
	return known->layout == claim->layout ||
	       (claim->kind == CLAIM_STORAGE && (known->kind == CLAIM_HEADER || !claim->layout)) ||
	       (begins_with(readings, claim->layout, known->layout) &&
	        (old->fit != FIT_ARRAY || !old->has_targets));
}

uint16_t readings_apply(struct readings *readings, uint16_t old, const struct claim *claim,
                        struct body body)
{
	if (old == DISPUTED || (claim->other && !(claim = only_member(readings, claim, body))))
		return old;
	if (old == NO_READING)
		return reading_of(readings, claim, body);
	uint16_t *kept = &memo_of(readings, claim)->kept[old % RECENT_KEPT];
	const struct reading before = g_array_index(readings->all, struct reading, old);
	if (*kept == old || leaves_as_it_is(readings, &before, claim))
		return *kept = old;
	const uint16_t new = reading_of(readings, claim, body);
	if (new == NO_READING ||
	    (before.claim->layout == claim->layout &&
	     g_array_index(readings->all, struct reading, new).fit == FIT_START))
		return old;
	return agrees(readings, &before, claim) ? new : DISPUTED;
}

struct precedent readings_precedent(struct readings *readings, uint16_t number, struct body body)
{
	const struct reading *reading = &g_array_index(readings->all, struct reading, number);
	const struct claim *claim = reading->claim;
	if (reading->fit != FIT_ONE || memo_of(readings, claim)->is_sequence ||
	    body.size != body.block->size)
		return (struct precedent){0};
	const bool is_checked = body.block->descriptor &&
	                        body.block->kind <= KIND_ATOMIC_UNCOLLECTABLE &&
	                        !claim->layout->open_stride;
	return (struct precedent){body.size, is_checked ? claim->layout->size : body.size, number,
	                          body.block->kind, reading->has_targets && body.block->descriptor};
}
