#include "by_tag.h"

#include "format/wire.h"
#include "inspect/languages/language.h"
#include "text/demangle.h"

enum { RECENT_NAMES = 256 };

struct tags {
	struct naming *naming;
	struct reader reader;
	uint64_t *storage; /* the set of slots that are the buffers of other objects */
	/* A reader returns the same address for the same name. */
	struct recent {
		const char *name;
		uint32_t type;
	} recent[RECENT_NAMES];
};

/* A language's function for labels takes no argument of ours. */
static GArray *labels;

static void add_label(uintptr_t object, size_t offset, const char *name)
{
	g_array_append_vals(labels, &(struct found_label){object, offset, name}, 1);
}

static uint32_t type_named(struct tags *tags, const char *name)
{
	struct recent *recent = &tags->recent[(uintptr_t)name * 0x9e3779b97f4a7c15 >> 56];
	if (recent->name != name)
		*recent =
		        (struct recent){name, name ? naming_type(tags->naming, name, 0) : UNNAMED};
	return recent->type;
}

/* Such an object has only the link to the next one, which libgc takes from the same block. */
static bool is_unused_in_batch(const struct heap *heap, struct place place)
{
	struct place next;
	return place.block->descriptor &&
	       blocks_locate_start(&heap->blocks, *place_words(place), &next) &&
	       next.block == place.block &&
	       is_zero_after(place_words(place), place.block->size, sizeof(uintptr_t));
}

static void read_object(struct tags *tags, struct place place)
{
	const struct language *language = tags->reader.language;
	const struct heap *heap = tags->naming->heap;
	const struct block *block = place.block;
	const struct heap_object object = {
	        &tags->reader,
	        place_start(place),
	        place_words(place),
	        block->size,
	        .is_atomic = block->kind == KIND_ATOMIC || block->kind == KIND_ATOMIC_UNCOLLECTABLE,
	        .is_uncollectable = block->kind == KIND_UNCOLLECTABLE ||
	                            block->kind == KIND_ATOMIC_UNCOLLECTABLE,
	        .is_from_other_allocator = block->kind > KIND_NORMAL,
	        .is_slot = true};
	const char *name = language->type_in_slot(&object);
	struct place storage;
	if (name == type_not_yet)
		name = is_unused_in_batch(heap, place) ? WIRE_UNUSED_TYPE : NULL;
	else if (name && language->storage_of &&
	         blocks_locate_start(&heap->blocks, language->storage_of(&object), &storage))
		slots_add(tags->storage, place_slot(storage));
	tags->naming->types[place_slot(place)] = type_named(tags, name);
	if (language->label && block->kind == KIND_NORMAL && block->descriptor)
		language->label(&object, add_label);
}

static void note_unknown_release(struct naming *naming, const struct language *language,
                                 size_t module)
{
	g_autofree char *text = g_strdup_printf(
	        "%s is of a release of %s whose objects gclife cannot read, so they are listed by "
	        "size and holder.",
	        g_array_index(naming->heap->modules, struct loaded_module, module).first.path,
	        language->name);
	naming->typing.note = model_text(naming->input->process->model, text);
}

/* Returns false if no module is of a language whose objects have tags, in a known release. */
static bool find_reader(struct naming *naming, struct reader *reader)
{
	const struct target *target = &naming->heap->target;
	struct target_module module;
	for (size_t i = 0; target->module_numbered(target, i, &module); i++) {
		const struct language *language = language_of_module(target, &module);
		if (!language || !language->type_in_slot)
			continue;
		*reader = (struct reader){.target = target, .language = language};
		if (language->is_known(reader, &module))
			return true;
		note_unknown_release(naming, language, i);
	}
	return false;
}

void name_by_tag(struct naming *naming)
{
	const struct heap *heap = naming->heap;
	struct tags tags = {.naming = naming};
	if (!find_reader(naming, &tags.reader))
		return;
	g_autofree uint64_t *storage = tags.storage =
	        g_new0(uint64_t, blocks_set_words(&heap->blocks));
	labels = naming->typing.labels;
	FOR_EACH_UNNAMED(place, naming)
	read_object(&tags, place);
	if (tags.reader.language->storage_of)
		FOR_EACH_SLOT (place, heap, storage)
			naming->types[place_slot(place)] = UNNAMED;
}

/* With -fno-rtti there is no type_info, and only the vtable's symbol has the name. */
char *class_of_vtable(struct naming *naming, uintptr_t word)
{
	static const char start[] = "vtable for ";
	struct reader reader = {.target = &naming->heap->target};
	struct header header = {0};
	if (objects_of_cxx.read_header(&header,
	                               &(struct heap_object){.reader = &reader, .words = &word}) !=
	    HEADER_FITS)
		return NULL;
	const struct variable *vtable =
	        header.name ? NULL
	                    : sources_variable(naming->sources,
	                                       process_frame(naming->input->process, word));
	g_autofree char *symbol =
	                        header.name ? g_strconcat("_ZTV",
	                                                  header.name + (*header.name == '*'), NULL)
	                        : vtable ? g_strndup(vtable->symbol, strcspn(vtable->symbol, ".@"))
	                                 : NULL,
	                *name = symbol ? demangle(symbol) : NULL;
	return name && g_str_has_prefix(name, start) ? g_strdup(name + strlen(start)) : NULL;
}
