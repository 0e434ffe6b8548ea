#include "crystal_classes.h"

#include "allocation_code.h"
#include "crystal_makers.h"
#include "recorder/outside/core_file.h"
#include "recorder/outside/running.h"

#include <elf.h>
#include <sys/stat.h>

enum { LONGEST_NAME = 1 << 16, LARGEST_SEGMENT = 1 << 30, MOST_PLACES = 32 };
/* A constant that is far above the number of allocations is no id. */
enum { IDS_PER_PLACE = 64 };

struct entry {
	struct crystal_class class;
	GArray *allocations; /* their indexes; null without any */
	bool is_examined;
};

struct crystal_classes {
	const struct target *target;
	const struct module *module;
	struct code code;
	GArray *allocations, *entries;
	uintptr_t scanned_allocator, atomic_allocator;
	struct crystal_makers *makers;
};

static struct entry *entry_of(struct crystal_classes *classes, uint32_t id)
{
	if (id >= classes->entries->len)
		g_array_set_size(classes->entries, id + 1);
	return &g_array_index(classes->entries, struct entry, id);
}

static const struct allocation *allocation_at(const struct crystal_classes *classes, unsigned index)
{
	return &g_array_index(classes->allocations, struct allocation, index);
}

/* Returns the callee that gets the most different ids, among the calls in a range of the code. */
static uintptr_t commonest_callee(GArray *allocations, struct range range, uintptr_t except)
{
	g_autoptr(GHashTable) pairs = g_hash_table_new(NULL, NULL),
	                      counts = g_hash_table_new(NULL, NULL);
	uintptr_t best = 0;
	size_t most = 0;
	FOR_EACH_ITEM (const struct allocation, each, allocations) {
		void *callee = GSIZE_TO_POINTER(each->callee);
		if (each->id >= CRYSTAL_MOST_IDS || each->callee == except ||
		    each->return_address < range.start || each->return_address > range.end ||
		    !g_hash_table_add(pairs,
		                      GSIZE_TO_POINTER(each->callee * CRYSTAL_MOST_IDS + each->id)))
			continue;
		const size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, callee)) + 1;
		g_hash_table_insert(counts, callee, GSIZE_TO_POINTER(count));
		best = count > most ? each->callee : best;
		most = MAX(most, count);
	}
	return best;
}

/*
 * A stripped program does not say which functions are libgc's. The standard library alone has
 * dozens of classes with pointers, which single out the allocator of scanned memory. The calls of
 * that allocator show which part of the code is Crystal's.
 */
static void find_allocations(struct crystal_classes *classes)
{
	GArray *all = classes->allocations;
	struct range crystal = {UINT64_MAX, 0};
	classes->scanned_allocator = commonest_callee(all, (struct range){0, UINT64_MAX}, 0);
	FOR_EACH_ITEM (const struct allocation, each, all)
		if (each->callee == classes->scanned_allocator && each->id < CRYSTAL_MOST_IDS) {
			crystal = (struct range){MIN(crystal.start, each->return_address),
			                         each->return_address};
		}
	classes->atomic_allocator = commonest_callee(all, crystal, classes->scanned_allocator);
	for (unsigned i = 0; i < all->len; i++) {
		const struct allocation *each = allocation_at(classes, i);
		if (each->id == CRYSTAL_STRING_ID ||
		    each->id >= MIN(IDS_PER_PLACE * all->len, CRYSTAL_MOST_IDS) ||
		    (each->callee != classes->scanned_allocator &&
		     each->callee != classes->atomic_allocator))
			continue;
		struct entry *entry = entry_of(classes, each->id);
		if (!entry->allocations)
			entry->allocations = g_array_new(FALSE, FALSE, sizeof i);
		g_array_append_val(entry->allocations, i);
	}
}

/* Returns a new copy of a String in the target, or null. */
static char *string_at(const struct target *target, uintptr_t address)
{
	struct {
		uint32_t id, bytes, length;
	} head;
	if (!target->read(target, address, &head, sizeof head) || head.id != CRYSTAL_STRING_ID ||
	    head.bytes > LONGEST_NAME)
		return NULL;
	g_autofree char *text = g_malloc0(head.bytes + 1);
	return target->read(target, address + sizeof head, text, head.bytes)
	               ? g_utf8_make_valid(text, -1)
	               : NULL;
}

static bool is_string(const struct crystal_classes *classes, uintptr_t address, const char *wanted)
{
	const struct module *module = classes->module;
	g_autofree char *text = address >= module->start && address < module->end
	                                ? string_at(classes->target, address)
	                                : NULL;
	return g_strcmp0(text, wanted) == 0;
}

/*
 * The compiler's table is an array of Strings that begins with Nil and String. A class has a lower
 * id than its parent, so the classes end at Reference.
 */
static bool read_name_table(struct crystal_classes *classes, const uintptr_t *words, size_t count)
{
	if (count < 2 || !is_string(classes, words[0], "Nil") ||
	    !is_string(classes, words[1], "String"))
		return false;
	uint32_t end = 0;
	while (end < MIN(count, CRYSTAL_MOST_IDS) && !is_string(classes, words[end], "Reference"))
		end++;
	if (end == MIN(count, CRYSTAL_MOST_IDS))
		return false;
	g_array_set_size(classes->entries, end + 1);
	for (uint32_t id = CRYSTAL_STRING_ID + 1; id <= end; id++)
		entry_of(classes, id)->class.name = string_at(classes->target, words[id]);
	return true;
}

/* Returns a new copy of a segment's contents, or null. */
static void *copy_segment(const struct target *target, uintptr_t start, size_t size)
{
	g_autofree void *bytes = size < LARGEST_SEGMENT ? g_try_malloc(size) : NULL;
	return bytes && target->read(target, start, bytes, size) ? g_steal_pointer(&bytes) : NULL;
}

static void read_code(struct crystal_classes *classes, uintptr_t start, size_t size)
{
	uint8_t *bytes = copy_segment(classes->target, start, size);
	classes->code = (struct code){classes->target, start, bytes ? size : 0, bytes};
	if (registers_machine != EM_X86_64)
		return;
	classes->allocations = allocations_find(&classes->code);
	find_allocations(classes);
}

static bool search_for_names(struct crystal_classes *classes, uintptr_t start, size_t size)
{
	const size_t skipped = MIN(size, -start % sizeof start),
	             count = (size - skipped) / sizeof start;
	g_autofree uintptr_t *words =
	        copy_segment(classes->target, start + skipped, count * sizeof start);
	for (size_t i = 0; words && i < count; i++)
		if (words[i] - classes->module->start <
		            classes->module->end - classes->module->start &&
		    read_name_table(classes, words + i, count - i))
			return true;
	return false;
}

static void read_segments(struct crystal_classes *classes, const struct target_module *loaded)
{
	g_autofree Elf64_Phdr *all = copy_segment(classes->target, loaded->segments,
	                                          loaded->segment_count * sizeof *all);
	const Elf64_Phdr *code = NULL, *end = all ? all + loaded->segment_count : NULL;
	for (const Elf64_Phdr *each = all; each < end; each++)
		if (each->p_type == PT_LOAD && each->p_flags & PF_X &&
		    (!code || each->p_filesz > code->p_filesz))
			code = each;
	if (code)
		read_code(classes, loaded->bias + code->p_vaddr, code->p_filesz);
	for (const Elf64_Phdr *each = end; each > all; each--)
		if (each[-1].p_type == PT_LOAD &&
		    search_for_names(classes, loaded->bias + each[-1].p_vaddr, each[-1].p_filesz))
			break;
}

static void read_own_table(struct crystal_classes *classes, const struct shape_tables *tables)
{
	FOR_EACH_ITEM (const struct numbered_class, each, shape_tables_classes(tables)) {
		if (each->id <= CRYSTAL_STRING_ID || each->id >= CRYSTAL_MOST_IDS)
			continue;
		struct crystal_class *class = &entry_of(classes, each->id)->class;
		g_free(class->name);
		class->name = g_utf8_make_valid(each->name, -1);
		class->forms[0] = (struct crystal_form){each->size, true, true};
		class->form_count = 1;
	}
}

static void entry_clear(void *data)
{
	struct entry *entry = data;
	g_free(entry->class.name);
	g_free(entry->class.template);
	g_clear_pointer(&entry->allocations, g_array_unref);
}

/* The path of the process's module may be that of a copy, which is newer. */
static time_t time_of_build(const struct image *image, const struct loaded_module *executable)
{
	g_autofree char *path =
	        (image->is_core ? core_file_file : running_file)(image, &executable->first);
	struct stat status;
	return path && stat(path, &status) == 0 ? status.st_mtime : 0;
}

struct crystal_classes *crystal_classes_new(const struct naming *naming)
{
	const struct heap *heap = naming->heap;
	const struct loaded_module *loaded = &g_array_index(heap->modules, struct loaded_module, 0);
	const struct module *module = naming->input->process->modules->pdata[0];
	const struct shape_tables *tables = sources_tables(naming->sources, module);
	struct crystal_classes *classes = g_new(struct crystal_classes, 1);
	*classes = (struct crystal_classes){
	        &heap->target, module, .entries = g_array_new(FALSE, TRUE, sizeof(struct entry))};
	g_array_set_clear_func(classes->entries, entry_clear);
	read_segments(classes, &loaded->inspected);
	classes->makers =
	        crystal_makers_new(naming->input->symbols, module, &classes->code,
	                           classes->allocations, time_of_build(heap->image, loaded));
	if (tables)
		read_own_table(classes, tables);
	return classes;
}

void crystal_classes_free(struct crystal_classes *classes)
{
	g_free((void *)classes->code.bytes);
	g_clear_pointer(&classes->allocations, g_array_unref);
	g_array_unref(classes->entries);
	crystal_makers_free(classes->makers);
	g_free(classes);
}

uint32_t crystal_classes_limit(const struct crystal_classes *classes)
{
	return classes->entries->len;
}

static void add_form(struct crystal_classes *classes, struct crystal_class *class,
                     const struct allocation *allocation)
{
	const bool is_atomic = allocation->callee == classes->atomic_allocator;
	for (unsigned i = 0; i < class->form_count; i++)
		if (class->forms[i].size == allocation->size &&
		    class->forms[i].may_be_atomic == is_atomic)
			return;
	if (class->form_count < CRYSTAL_MOST_FORMS)
		class->forms[class->form_count++] =
		        (struct crystal_form){allocation->size, is_atomic, !is_atomic};
}

/*
 * A buffer or a closure may also begin with a constant that equals an id. So only the places that
 * are surest to make instances give the class its forms and its name.
 */
static void examine(struct crystal_classes *classes, struct entry *entry, uint32_t id)
{
	struct crystal_class *class = &entry->class;
	const unsigned *places = (const void *)entry->allocations->data,
	               count = MIN(entry->allocations->len, MOST_PLACES);
	enum maker_kind kinds[MOST_PLACES], best = MAKER_OF_BUFFER;
	for (unsigned i = 0; i < count; i++) {
		kinds[i] = crystal_maker_kind(classes->makers, places[i]);
		best = MAX(best, kinds[i]);
	}
	for (unsigned i = 0; best != MAKER_OF_BUFFER && i < count; i++) {
		if (kinds[i] == best)
			add_form(classes, class, allocation_at(classes, places[i]));
		if (!class->name)
			class->name = crystal_maker_class(classes->makers, places[i]);
	}
	for (unsigned i = 0; best != MAKER_OF_BUFFER && !class->name && i < count; i++)
		if (kinds[i] == best)
			class->name = crystal_maker_description(classes->makers, places[i], id,
			                                        &class->template);
}

const struct crystal_class *crystal_classes_find(struct crystal_classes *classes, uint32_t id)
{
	if (id >= classes->entries->len)
		return NULL;
	struct entry *entry = entry_of(classes, id);
	struct crystal_class *class = &entry->class;
	if (!entry->is_examined && entry->allocations && !class->form_count)
		examine(classes, entry, id);
	if (!entry->is_examined && class->name && !class->template)
		class->template = g_strndup(class->name, strcspn(class->name, "("));
	entry->is_examined = true;
	return class->form_count ? class : NULL;
}

struct range crystal_classes_code(const struct crystal_classes *classes)
{
	return (struct range){classes->code.start, classes->code.start + classes->code.size};
}
