/*
 * C++ as it is. An object of a polymorphic class begins with the address of its vtable. While a
 * base's constructor or destructor runs, that is the base's; so a site's class is the most derived
 * one seen.
 */
#include "base/exports.h"
#include "language.h"
#include "libgc/peek.h"
#include "peek_name.h"

/* In words, as the Itanium C++ ABI has them. */
enum {
	OFFSET_TO_TOP = -2,
	TYPE_INFO = -1,
	TYPE_NAME = 1,
	ONLY_BASE = 2,
	BASE_COUNT = 2,
	BASES = 3
};
enum { DEEPEST = 32, MOST_BASES = 64 };

static bool is_in(const struct link_map *module)
{
	return exports_needs(module, "libstdc++.so") || exports_needs(module, "libc++.so");
}

static const char *name_of(uintptr_t type_info)
{
	return peek_string(peek_word(type_info, TYPE_NAME));
}

/* A type_info is an object too, whose class says how its bases are listed. */
static bool is_described_by(uintptr_t type_info, const char *start)
{
	const char *name = name_of(peek_word(peek_word(type_info, 0), TYPE_INFO));
	return name && text_starts_with(name, start);
}

static bool derives_from(uintptr_t class, uintptr_t base, int depth) /* NOLINT(misc-no-recursion) */
{
	if (class == base || depth == DEEPEST)
		return class == base;
	if (is_described_by(class, "N10__cxxabiv120__si_class"))
		return derives_from(peek_word(class, ONLY_BASE), base, depth + 1);
	const long count = is_described_by(class, "N10__cxxabiv121__vmi_class")
	                           ? (long)(peek_word(class, BASE_COUNT) >> 32)
	                           : 0;
	for (long i = 0; i < count && i < MOST_BASES; i++)
		if (derives_from(peek_word(class, BASES + 2 * i), base, depth + 1))
			return true;
	return false;
}

/* With -fno-rtti there is no type_info, and the reader looks for the vtable's symbol. */
static bool may_be_vtable(uintptr_t word)
{
	uintptr_t before[2];
	return module_span((const void *)word).end &&
	       peek(word + (uintptr_t)OFFSET_TO_TOP * sizeof word, before, sizeof before) &&
	       !before[0] && (!before[1] || is_described_by(before[1], "N10__cxxabiv1"));
}

/* Pointer-free memory is not cleared, so its first word may be an earlier object's. */
static enum header_fit read_header(struct header *header, const struct newborn *object)
{
	const uintptr_t word = *object->words;
	if (object->is_atomic)
		return HEADER_OF_OTHER_TYPE;
	if (!word)
		return HEADER_BLANK;
	if (word == header->word) {
		header->other = word;
		return HEADER_FITS;
	}
	if (!may_be_vtable(word))
		return HEADER_WRONG;
	const uintptr_t class = peek_word(word, TYPE_INFO),
	                known = header->word ? peek_word(header->word, TYPE_INFO) : 0;
	if (header->word && (!known || !class))
		return HEADER_WRONG;
	if (!header->word || (class != known && derives_from(class, known, 0))) {
		header->word = word;
		header->name = class ? name_of(class) : NULL;
	} else if (!derives_from(known, class, 0)) {
		return HEADER_OF_OTHER_TYPE;
	}
	header->other = word;
	return HEADER_FITS;
}

const struct language language_cxx = {"C++", is_in, .read_header = read_header};
