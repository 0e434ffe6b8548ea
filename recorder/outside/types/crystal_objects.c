/*
 * An instance begins with its type id, but a buffer or a closure may begin with the same number. So
 * an object must also have the size and the kind of that class, and what points to it must not show
 * that it is raw memory.
 */
#include "crystal_objects.h"

#include "crystal_classes.h"

/* The words of an instance. Those of an instance beyond the last count as one field. */
enum { FIELDS = 32, ARRAY_BUFFER = 2, HASH_ENTRIES = 1, HASH_INDEX = 2 };

/* How the pointers in one field of a class, or in one type of buffer, have turned out. */
struct field_tally {
	uint64_t instances, others;
	uint64_t sliced; /* pointer-free instances that follow a count of elements, as a Slice's
	                    data does */
};

/* What is known of the objects of one type. */
struct traits {
	bool is_instance;
	uint32_t buffers[ARRAY_BUFFER + 1]; /* the type of what each of its first words points to */
	uint32_t any_buffer;        /* the type of whatever else it points to that has none */
	struct field_tally *fields; /* null until an object is scanned */
	bool has_raw_field;
};

struct known_id {
	const struct crystal_class *class;
	uint32_t type;
	bool is_known;
};

struct crystal {
	struct naming *naming;
	const struct heap *heap;
	struct crystal_classes *classes;
	struct known_id *ids;
	uint32_t id_limit, string;
	struct range code;
	GArray *by_type; /* struct traits */
	/* Sets of slots: those that a Proc or a raw pointer refers to, and those that one or two
	 * other words refer to. */
	uint64_t *doubted, *once, *twice;
};

static inline struct traits *traits_of(const struct crystal *crystal, uint32_t type)
{
	return &g_array_index(crystal->by_type, struct traits, type);
}

static uint32_t add_type(struct crystal *crystal, const char *name, uint64_t size)
{
	const uint32_t type = naming_type(crystal->naming, name, size);
	g_array_set_size(crystal->by_type, crystal->naming->typing.types->len);
	return type;
}

static uint32_t add_class(struct crystal *crystal, const struct crystal_class *class)
{
	g_autofree char *buffer = g_strconcat(class->name, " buffer", NULL);
	struct traits traits = {.is_instance = true};
	if (g_strcmp0(class->template, "Array") == 0 || g_strcmp0(class->template, "Deque") == 0) {
		traits.buffers[ARRAY_BUFFER] = add_type(crystal, buffer, 0);
	} else if (g_strcmp0(class->template, "Hash") == 0) {
		traits.buffers[HASH_ENTRIES] = add_type(crystal, buffer, 0);
		traits.buffers[HASH_INDEX] = add_type(crystal, "Hash index", 0);
	} else if (g_strcmp0(class->template, "String::Builder") == 0) {
		traits.any_buffer = crystal->string;
	}
	const uint32_t type =
	        add_type(crystal, class->name, class->form_count == 1 ? class->forms->size : 0);
	*traits_of(crystal, type) = traits;
	return type;
}

/* A string may keep a buffer that is much larger. Only the first block of a large one was copied.
 */
static bool is_string(struct place place)
{
	const struct {
		uint32_t id, bytes, length;
		char text[];
	} *string = (const void *)place_words(place);
	const size_t slot = place.block->size, size = sizeof *string + string->bytes + 1;
	return place.block->kind == KIND_ATOMIC && size <= slot &&
	       string->length <= string->bytes &&
	       (size > TARGET_PAGE || !string->text[string->bytes]);
}

static inline bool has_form(const struct crystal_class *class, struct place place)
{
	const struct block *block = place.block;
	for (const struct crystal_form *form = class->forms;
	     form < class->forms + class->form_count; form++)
		if (slot_fits(block->size, form->size) &&
		    (!block->descriptor
		             ? form->may_be_atomic
		             : block->kind == KIND_NORMAL && form->may_be_scanned &&
		                       is_zero_after(place_words(place), block->size, form->size)))
			return true;
	return false;
}

static inline uint32_t type_by_id(struct crystal *crystal, struct place place)
{
	const uint32_t id = (uint32_t)*place_words(place);
	if (id == CRYSTAL_STRING_ID)
		return is_string(place) ? crystal->string : UNNAMED;
	if (id >= crystal->id_limit)
		return UNNAMED;
	struct known_id *known = &crystal->ids[id];
	if (G_UNLIKELY(!known->is_known)) {
		const struct crystal_class *class = crystal_classes_find(crystal->classes, id);
		*known =
		        (struct known_id){class, class ? add_class(crystal, class) : UNNAMED, true};
	}
	return known->class && has_form(known->class, place) ? known->type : UNNAMED;
}

/* An Array's pointer moves into its buffer when the first element is removed. */
static inline void name_buffers(struct crystal *crystal, struct place owner)
{
	uint32_t *types = crystal->naming->types;
	const struct traits *traits = traits_of(crystal, types[place_slot(owner)]);
	struct place buffer;
	if (!traits->buffers[ARRAY_BUFFER] && !traits->any_buffer)
		return;
	for (size_t i = 1; i < owner.block->size / sizeof(uintptr_t); i++) {
		const uint32_t type = i <= ARRAY_BUFFER ? traits->buffers[i] : UNNAMED;
		if ((type || traits->any_buffer) &&
		    blocks_locate(&crystal->heap->blocks, place_words(owner)[i], &buffer) &&
		    (type || (!types[place_slot(buffer)] && buffer.block->kind == KIND_ATOMIC)))
			types[place_slot(buffer)] = type ? type : traits->any_buffer;
	}
}

/* A Slice has its size and a flag in the word before its pointer. So has an Array its capacity. */
static bool is_count_for(uintptr_t word, size_t slot)
{
	const uint64_t count = (uint8_t)(word >> 32) <= 1 ? (uint32_t)word : 0;
	for (uint64_t element = 1; count && element <= 2 * sizeof word; element *= 2)
		if (slot_fits(slot, count * element))
			return true;
	return false;
}

/* A Proc is the address of its code and then that of its closure. Returns true for such a word. */
static inline bool note_reference(struct crystal *crystal, uintptr_t before, struct place target)
{
	const uint32_t slot = place_slot(target);
	const bool is_in_proc =
	        before - crystal->code.start < crystal->code.end - crystal->code.start;
	slots_add(is_in_proc                        ? crystal->doubted
	          : slots_have(crystal->once, slot) ? crystal->twice
	                                            : crystal->once,
	          slot);
	return is_in_proc;
}

static inline struct field_tally *tally_of(const struct traits *traits, size_t word)
{
	return &traits->fields[traits->is_instance ? MIN(word, FIELDS - 1) : 0];
}

static inline void tally_pointers(struct crystal *crystal, struct place holder)
{
	const uint32_t *types = crystal->naming->types;
	struct traits *traits = traits_of(crystal, types[place_slot(holder)]);
	const uintptr_t *words = place_words(holder);
	struct place target;
	if (G_UNLIKELY(!traits->fields))
		traits->fields = g_new0(struct field_tally, FIELDS);
	for (size_t i = traits->is_instance; i < holder.block->size / sizeof *words; i++) {
		const uintptr_t before = i ? words[i - 1] : 0;
		if (!blocks_locate(&crystal->heap->blocks, words[i], &target) ||
		    types[place_slot(target)] == crystal->string)
			continue;
		struct field_tally *tally = tally_of(traits, i);
		if (target.offset || !traits_of(crystal, types[place_slot(target)])->is_instance) {
			tally->others++;
		} else if (!note_reference(crystal, before, target)) {
			tally->instances++;
			tally->sliced += target.block->kind == KIND_ATOMIC &&
			                 i > traits->is_instance &&
			                 is_count_for(before, target.block->size);
		}
	}
}

static void note_variables(struct crystal *crystal, const struct root_words *root)
{
	struct place target;
	for (size_t i = 1; root->kind == HEAP_ROOT_STATIC && i < root_word_count(root); i++)
		if (blocks_locate_start(&crystal->heap->blocks, root->words[i], &target))
			note_reference(crystal, root->words[i - 1], target);
}

/* A field that holds references has only instances, unless its type is a union. */
static bool is_raw(const struct field_tally *tally)
{
	return tally->instances &&
	       (tally->others > 2 * tally->instances || tally->sliced == tally->instances);
}

static void doubt_raw_targets(struct crystal *crystal, struct place holder)
{
	const struct traits *traits =
	        traits_of(crystal, crystal->naming->types[place_slot(holder)]);
	struct place target;
	for (size_t i = 0; traits->has_raw_field && i < holder.block->size / sizeof(uintptr_t); i++)
		if (is_raw(tally_of(traits, i)) &&
		    blocks_locate_start(&crystal->heap->blocks, place_words(holder)[i], &target) &&
		    !slots_have(crystal->twice, place_slot(target))) {
			slots_add(crystal->doubted, place_slot(target));
			crystal->once[place_slot(target) / 64] &=
			        ~(UINT64_C(1) << place_slot(target) % 64);
		}
}

/* Objects without a type have nothing in common, so the tally of their pointers says nothing. */
static bool find_raw_fields(struct crystal *crystal)
{
	bool has_any = false;
	for (uint32_t type = UNNAMED + 1; type < crystal->by_type->len; type++) {
		struct traits *traits = traits_of(crystal, type);
		for (size_t i = 0; traits->fields && i < FIELDS; i++)
			has_any |= traits->has_raw_field |= is_raw(&traits->fields[i]);
	}
	return has_any;
}

/* Takes the name from each instance that only Procs refer to, or only one raw pointer. */
static void drop_impostors(struct crystal *crystal)
{
	struct naming *naming = crystal->naming;
	const size_t words = blocks_set_words(&crystal->heap->blocks);
	g_autofree uint64_t *sets = g_new0(uint64_t, 3 * words);
	crystal->doubted = sets;
	crystal->once = sets + words;
	crystal->twice = sets + 2 * words;
	FOR_EACH_SLOT (place, crystal->heap, naming->explained)
		if (place.block->descriptor)
			tally_pointers(crystal, place);
	FOR_EACH_ITEM (const struct root_words, root, crystal->heap->roots)
		note_variables(crystal, root);
	if (find_raw_fields(crystal))
		FOR_EACH_SLOT (place, crystal->heap, naming->explained)
			if (place.block->descriptor)
				doubt_raw_targets(crystal, place);
	for (uint32_t slot = 0; slot < crystal->heap->blocks.slots; slot++)
		if (slots_have(crystal->doubted, slot) && !slots_have(crystal->once, slot) &&
		    traits_of(crystal, naming->types[slot])->is_instance)
			naming->types[slot] = UNNAMED;
}

static void traits_clear(void *traits)
{
	g_free(((struct traits *)traits)->fields);
}

void name_crystal_objects(struct naming *naming)
{
	const struct heap *heap = naming->heap;
	g_autoptr(GArray) by_type = g_array_new(FALSE, TRUE, sizeof(struct traits));
	struct crystal crystal = {naming, heap, crystal_classes_new(naming), .by_type = by_type};
	g_array_set_clear_func(by_type, traits_clear);
	crystal.id_limit = crystal_classes_limit(crystal.classes);
	crystal.code = crystal_classes_code(crystal.classes);
	crystal.ids = g_new0(struct known_id, crystal.id_limit);
	crystal.string = add_type(&crystal, "String", 0);
	FOR_EACH_SLOT (place, heap, naming->explained)
		naming->types[place_slot(place)] = type_by_id(&crystal, place);
	FOR_EACH_SLOT (place, heap, naming->explained)
		if (place.block->descriptor)
			name_buffers(&crystal, place);
	drop_impostors(&crystal);
	g_free(crystal.ids);
	crystal_classes_free(crystal.classes);
}
