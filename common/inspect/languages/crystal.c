/*
 * Crystal. An instance begins with the number of its type. The analysis takes a site's type from
 * its stack frames, and needs to know whether the site's objects are instances at all. The data of
 * a closure, for example, is not.
 */
#include "language.h"

enum { MOST_TYPES = 1 << 20 };

/* The sign is the start of an environment variable that Crystal's standard library reads. */
static bool was_compiled_by_crystal(const struct target *target, const struct target_module *module)
{
	static const char sign[] = "CRYSTAL_LOAD_D";
	return module_contains_bytes(target, module, sign, strlen(sign));
}

static bool is_in(const struct target *target, const struct target_module *module)
{
	return module_symbol(target, module, "GC_set_push_other_roots").is_imported &&
	       was_compiled_by_crystal(target, module);
}

/* Until the program writes the number, the word is 0, or is left from libgc's free list. */
static enum header_fit read_header(struct header *header, const struct heap_object *object)
{
	const uintptr_t word = *object->words;
	const uint32_t type = (uint32_t)word;
	if (!type || type >= MOST_TYPES || (header->word && type != header->word))
		return HEADER_WRONG;
	header->word = type;
	header->other = word;
	return HEADER_FITS;
}

const struct language objects_of_crystal = {"Crystal", is_in,
                                            .sets_stack_bottoms = was_compiled_by_crystal,
                                            .read_header = read_header};
