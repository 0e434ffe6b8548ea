/*
 * Crystal. An instance begins with the number of its type. The reader names a site by its frames;
 * this tells it whether the objects there are instances at all, as those of a closure are not.
 */
#include "base/exports.h"
#include "language.h"

enum { MOST_TYPES = 1 << 20 };

static bool is_in(const struct link_map *module)
{
	return exports_imports(module, "GC_set_push_other_roots") &&
	       module_is_crystal(module->l_ld);
}

/* Until the program writes the number, the word is 0, or is left from libgc's free list. */
static enum header_fit read_header(struct header *header, const struct newborn *object)
{
	const uintptr_t word = *object->words;
	const uint32_t type = (uint32_t)word;
	if (!type || type >= MOST_TYPES || (header->word && type != header->word))
		return HEADER_WRONG;
	header->word = type;
	header->other = word;
	return HEADER_FITS;
}

const struct language language_crystal = {"Crystal", is_in, .read_header = read_header};
