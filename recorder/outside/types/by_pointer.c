/*
 * The walk begins at the objects whose first word gives their class, and at the variables that have
 * a declared type. Each pointer makes a claim about its target. If the target bears the claim out,
 * it is read by that type, and its own pointers make claims in turn.
 */
#include "by_pointer.h"

#include "by_tag.h"
#include "heap/debug_shapes.h"
#include "heap/large_array.h"
#include "languages/languages.h"
#include "locals.h"
#include "nim_types.h"
#include "readings.h"
#include "recorder/outside/lookahead.h"

enum { MOST_ROUNDS = 4, RECENT_HEADERS = 256 };

struct pending {
	uint32_t block;
	uint16_t index;
	bool is_unchecked; /* it has its reading by a precedent, but its end has not been looked at
	                    */
};

struct walk {
	struct naming *naming;
	const struct blocks *blocks;
	struct layouts *layouts;
	struct claims *claims;
	struct readings *readings;
	const GArray *all; /* the readings */
	uint16_t *of_slot; /* the number of each object's reading */
	struct pending *stack;
	size_t depth, room;
	bool has_false_claims; /* an object was disputed after its pointers had been followed */

	GHashTable *declared; /* the modules whose types are in `layouts` */
	GHashTable *headers;  /* claims, by an object's first word */
	struct recent_header {
		uintptr_t word;
		const struct claim *claim;
	} recent[RECENT_HEADERS];
};

static inline const struct reading *reading_at(const struct walk *walk, uint16_t number)
{
	return &g_array_index(walk->all, struct reading, number);
}

static void see_nim_symbols(struct walk *walk, Dwfl_Module *file)
{
	for (int i = 1, count = dwfl_module_getsymtab(file); i < count; i++) {
		const char *name = dwfl_module_getsym_info(file, i, &(GElf_Sym){0}, &(GElf_Addr){0},
		                                           NULL, NULL, NULL);
		if (name)
			layouts_see_nim_symbol(walk->layouts, name);
	}
}

static void declare(struct walk *walk, const struct module *module)
{
	struct sources *sources = walk->naming->sources;
	if (!g_hash_table_add(walk->declared, (void *)module) || !sources_tables(sources, module))
		return;
	g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(struct declared_type));
	shape_tables_list(sources_tables(sources, module), types);
	debug_shapes_list(sources_debug_shapes(sources, module), types);
	layouts_declare(walk->layouts, types);
	if (layouts_are_of_nim(walk->layouts))
		see_nim_symbols(walk, symbols_file(walk->naming->input->symbols, module));
}

/* Fills in `place` and returns true if a word points to the start of one of the program's objects.
 */
static inline __attribute__((always_inline)) bool find_object(const struct walk *walk,
                                                              uintptr_t word, struct place *place)
{
	return blocks_locate(walk->blocks, word, place) &&
	       (!place->offset || place->offset == place_header_words(*place) * sizeof word) &&
	       slots_have(walk->naming->explained, place_slot(*place));
}

static inline void push(struct walk *walk, struct place place, bool is_unchecked)
{
	const struct block *blocks = (const void *)walk->blocks->all->data;
	if (G_UNLIKELY(walk->depth == walk->room))
		walk->stack =
		        g_renew(struct pending, walk->stack, walk->room = 2 * walk->room + 1024);
	walk->stack[walk->depth++] = (struct pending){(uint32_t)(place.block - blocks),
	                                              (uint16_t)place.index, is_unchecked};
}

/* `precedent` may be null. */
static void apply(struct walk *walk, const struct claim *claim, struct place place,
                  struct precedent *precedent)
{
	uint16_t *number = &walk->of_slot[place_slot(place)];
	const uint16_t old = *number;
	const struct body body = body_of(place);
	if ((*number = readings_apply(walk->readings, old, claim, body)) == old)
		return;
	if (old == NO_READING && precedent && !claim->other)
		*precedent = readings_precedent(walk->readings, *number, body);
	if (*number == DISPUTED)
		walk->has_false_claims |= reading_at(walk, old)->has_targets;
	else if (reading_at(walk, *number)->has_targets && place.block->descriptor)
		push(walk, place, false);
}

static void offer(struct walk *walk, const struct claim *claim, uintptr_t word)
{
	struct place place;
	if (claim->kind != CLAIM_NO_TYPE && find_object(walk, word, &place))
		apply(walk, claim, place, NULL);
}

/* This is the inner loop of the walk. Most objects follow the precedent of their field. */
static inline __attribute__((always_inline)) void
offer_fields(struct walk *walk, const GArray *fields, const uintptr_t *words)
{
	struct place place;
	FOR_EACH_ITEM (struct typed_field, field, fields) {
		if (field->claim->kind == CLAIM_NO_TYPE ||
		    !find_object(walk, words[field->word], &place))
			continue;
		const struct precedent *precedent = &field->precedent;
		uint16_t *number = &walk->of_slot[place_slot(place)];
		if (*number == NO_READING && place.block->size == precedent->size &&
		    place.block->kind == precedent->kind && !place.offset &&
		    (precedent->has_targets ||
		     is_zero_after(place_words(place), precedent->size, precedent->end))) {
			*number = precedent->reading;
			if (precedent->has_targets)
				push(walk, place, precedent->end < precedent->size);
		} else if (reading_at(walk, *number)->claim != field->claim) {
			apply(walk, field->claim, place, &field->precedent);
		}
	}
}

static void offer_elements(struct walk *walk, const GArray *fields, struct body body,
                           uint64_t start, uint64_t stride)
{
	for (uint64_t at = start;
	     fields->len && stride % sizeof(uintptr_t) == 0 && at + stride <= body.size;
	     at += stride)
		offer_fields(walk, fields, body.words + at / sizeof(uintptr_t));
}

static inline void follow(struct walk *walk, struct place place)
{
	const struct reading reading = *reading_at(walk, walk->of_slot[place_slot(place)]);
	const struct body body = body_of(place);
	if (!reading.has_targets)
		return;
	const struct layout *layout = reading.claim->layout;
	if (reading.claim->element) {
		for (size_t i = 0; i < body.size / sizeof *body.words; i++)
			offer(walk, reading.claim->element, body.words[i]);
	} else if (reading.fit == FIT_ARRAY) {
		offer_elements(walk, reading.plan->fixed, body, 0, layout->size);
	} else {
		offer_fields(walk, reading.plan->fixed, body.words);
		if (reading.fit == FIT_ONE && layout->open_stride)
			offer_elements(walk, reading.plan->repeated, body, layout->open_at,
			               layout->open_stride);
	}
}

/* Returns false if the object has words after its layout. It is then judged again. */
static inline bool check_end(struct walk *walk, struct place place)
{
	uint16_t *number = &walk->of_slot[place_slot(place)];
	const struct reading *reading = reading_at(walk, *number);
	if (reading->fit != FIT_ONE ||
	    is_zero_after(place_words(place), place.block->size, reading->claim->layout->size))
		return true;
	*number = NO_READING;
	apply(walk, reading->claim, place, NULL);
	return false;
}

static void drain(struct walk *walk)
{
	const struct block *blocks = (const void *)walk->blocks->all->data;
	struct lookahead ahead;
	lookahead_begin(&ahead, walk->blocks, walk->naming->explained, walk->of_slot,
	                sizeof *walk->of_slot);
	while (lookahead_length(&ahead) || walk->depth) {
		while (lookahead_length(&ahead) < LOOKAHEAD && walk->depth) {
			const struct pending next = walk->stack[--walk->depth];
			lookahead_add(&ahead, (struct place){blocks + next.block, next.index,
			                                     next.is_unchecked});
		}
		const struct place next = lookahead_take(&ahead),
		                   place = {next.block, next.index, 0};
		if (!next.offset || check_end(walk, place))
			follow(walk, place);
	}
}

/* A C++ object may begin with its vtable, and an object of Nim with its run-time type. */
static const struct claim *claim_of_header(struct walk *walk, uintptr_t word)
{
	const struct frame frame = process_frame(walk->naming->input->process, word);
	g_autofree char *class = frame.module ? class_of_vtable(walk->naming, word) : NULL;
	if (class) {
		declare(walk, frame.module);
		return claims_of_header(walk->claims, layouts_of_class(walk->layouts, class),
		                        class);
	}
	const struct variable *variable = layouts_are_of_nim(walk->layouts)
	                                          ? sources_variable(walk->naming->sources, frame)
	                                          : NULL;
	struct layout *layout = variable && variable->start == frame.address
	                                ? layouts_of_nim_symbol(walk->layouts, variable->symbol)
	                                : NULL;
	return layout ? claims_of_header(walk->claims, layout, NULL) : NULL;
}

static inline const struct claim *header_of(struct walk *walk, uintptr_t word)
{
	struct recent_header *recent = &walk->recent[word * 0x9e3779b97f4a7c15 >> 56];
	void *claim;
	if (recent->word == word)
		return recent->claim;
	if (!modules_at(walk->naming->heap->modules, word))
		return NULL;
	if (!g_hash_table_lookup_extended(walk->headers, GSIZE_TO_POINTER(word), NULL, &claim))
		g_hash_table_insert(walk->headers, GSIZE_TO_POINTER(word),
		                    claim = (void *)claim_of_header(walk, word));
	return (*recent = (struct recent_header){word, claim}).claim;
}

static struct range range_of_modules(const struct process *process)
{
	struct range all = {UINT64_MAX, 0};
	FOR_EACH (const struct module, module, process->modules)
		all = (struct range){MIN(all.start, module->start), MAX(all.end, module->end)};
	return all;
}

/*
 * All headers are read before any pointer, since they outrank pointers to a base class.
 * Pointer-free memory is not cleared, so its first word may be left from an earlier object.
 */
static void start_at_headers(struct walk *walk)
{
	const struct range modules = range_of_modules(walk->naming->input->process);
	bool has_targets = false;
	struct place inner;
	FOR_EACH_SLOT (place, walk->naming->heap, walk->naming->explained) {
		const struct body body =
		        place.block->descriptor ? body_of(place) : (struct body){0};
		const uintptr_t word = body.size >= sizeof word ? *body.words : 0;
		const struct claim *claim =
		        word >= modules.start && word < modules.end && word % sizeof word == 0 &&
		                        !blocks_locate(walk->blocks, word, &inner)
		                ? header_of(walk, word)
		                : NULL;
		uint16_t *number = &walk->of_slot[place_slot(place)];
		if (claim)
			has_targets |=
			        reading_at(walk, *number = readings_apply(walk->readings, *number,
			                                                  claim, body))
			                ->has_targets;
	}
	if (has_targets)
		FOR_EACH_SLOT (place, walk->naming->heap, walk->naming->explained) {
			const struct claim *claim =
			        reading_at(walk, walk->of_slot[place_slot(place)])->claim;
			if (claim && claim->kind == CLAIM_HEADER) {
				follow(walk, place);
				drain(walk);
			}
		}
}

static void offer_word(struct walk *walk, struct typed_word word)
{
	declare(walk, word.module);
	const uint64_t offset = word.shape->kind == SHAPE_ARRAY && word.shape->size
	                                ? word.offset % word.shape->size
	                                : word.offset;
	const struct claim *claim = claims_at(walk->claims, word.shape, offset);
	if (claim)
		offer(walk, claim, word.value);
	drain(walk);
}

static void start_at_globals(struct walk *walk, const struct root_words *root)
{
	struct sources *sources = walk->naming->sources;
	const struct variable *latest = NULL;
	struct shape *shape = NULL;
	struct place place;
	for (size_t i = 0; i < root_word_count(root); i++) {
		if (!find_object(walk, root->words[i], &place))
			continue;
		const struct frame frame = process_frame(
		        walk->naming->input->process, root->range.start + i * sizeof *root->words);
		const struct variable *variable = sources_variable(sources, frame);
		if (variable != latest)
			shape = (latest = variable)
			                ? sources_variable_shape(sources, frame.module, variable)
			                : NULL;
		if (variable && shape)
			offer_word(walk, (struct typed_word){frame.module, shape,
			                                     frame.address - variable->start,
			                                     root->words[i]});
	}
}

/* A local variable may not have been set yet, so it counts only for an object that nothing else
 * types. */
static void start_at_locals(struct walk *walk, const GArray *locals)
{
	g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct typed_word));
	struct place place;
	FOR_EACH_ITEM (const struct typed_word, word, locals)
		if (word->shape && find_object(walk, word->value, &place) &&
		    !walk->of_slot[place_slot(place)])
			g_array_append_vals(wanted, word, 1);
	FOR_EACH_ITEM (const struct typed_word, word, wanted)
		offer_word(walk, *word);
}

/* Each round leaves out the objects that an earlier round found to be disputed. */
static bool settle(struct walk *walk)
{
	g_autoptr(GArray) locals = locals_find(walk->naming);
	for (int round = 0; round < MOST_ROUNDS; round++) {
		for (uint32_t slot = 0; round && slot < walk->blocks->slots; slot++)
			walk->of_slot[slot] =
			        walk->of_slot[slot] == DISPUTED ? DISPUTED : NO_READING;
		walk->has_false_claims = false;
		start_at_headers(walk);
		FOR_EACH_ITEM (const struct root_words, root, walk->naming->heap->roots)
			if (root->kind == HEAP_ROOT_STATIC)
				start_at_globals(walk, root);
		start_at_locals(walk, locals);
		if (!walk->has_false_claims)
			return true;
	}
	return false;
}

static uint32_t type_of(struct walk *walk, const struct reading *reading)
{
	const struct claim *claim = reading->claim;
	const struct layout *layout = claim->layout;
	const char *name = claim->name
	                           ? claim->name
	                           : layouts_name(walk->layouts, layout, reading->fit == FIT_ARRAY);
	if (!name || reading->fit == FIT_START)
		return UNNAMED;
	return naming_type(walk->naming, name,
	                   layout && reading->fit == FIT_ONE && !layout->open_stride ? layout->size
	                                                                             : 0);
}

static void give_names(struct walk *walk, bool is_settled)
{
	g_autofree uint32_t *types = g_new0(uint32_t, walk->all->len);
	for (unsigned i = FIRST_READING; i < walk->all->len; i++) {
		const struct reading *reading = reading_at(walk, (uint16_t)i);
		types[i] = is_settled || reading->claim->kind == CLAIM_HEADER
		                   ? type_of(walk, reading)
		                   : UNNAMED;
	}
	for (uint32_t slot = 0; walk->all->len > FIRST_READING && slot < walk->blocks->slots;
	     slot++)
		if (types[walk->of_slot[slot]] && !walk->naming->types[slot])
			walk->naming->types[slot] = types[walk->of_slot[slot]];
}

/* Nim's strings are its only pointer-free objects, and their capacity must agree with their slot.
 */
static void name_nim_strings(struct naming *naming)
{
	const uint32_t string = naming_type(naming, "string", 0);
	FOR_EACH_UNNAMED(place, naming)
	{
		const uint64_t bytes = place.block->kind == KIND_ATOMIC
		                               ? nim_sequence_bytes(place_words(place), 1)
		                               : 0;
		if (bytes && slot_fits(place.block->size, bytes + 1))
			naming->types[place_slot(place)] = string;
	}
}

void name_by_pointer(struct naming *naming)
{
	const struct process *process = naming->input->process;
	g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL),
	                      headers = g_hash_table_new(NULL, NULL);
	struct walk walk = {
	        naming,
	        &naming->heap->blocks,
	        layouts_new(),
	        .declared = declared,
	        .headers = headers,
	        .of_slot = large_array_new(naming->heap->blocks.slots + 1, sizeof(uint16_t))};
	walk.claims = claims_new(walk.layouts);
	walk.readings = readings_new(walk.layouts, walk.claims);
	walk.all = readings_all(walk.readings);
	if (process->modules->len)
		declare(&walk, process->modules->pdata[0]);
	give_names(&walk, settle(&walk));
	if (language_of_process(process) == &language_nim)
		name_nim_strings(naming);
	g_free(walk.stack);
	large_array_free(walk.of_slot);
	readings_free(walk.readings);
	claims_free(walk.claims);
	layouts_free(walk.layouts);
}
