/*
 * C++ that was built without --trace. An object of a polymorphic class begins with the address of
 * its vtable. While a base class's constructor or destructor runs, the object has that base's
 * vtable. So the class of a site is the most derived class that has been seen there.
 */
#include "language.h"

/* Offsets in words, within a vtable and a type_info, as the Itanium C++ ABI defines them. */
enum {
	OFFSET_TO_TOP = -2,
	TYPE_INFO = -1,
	TYPE_NAME = 1,
	ONLY_BASE = 2,
	BASE_COUNT = 2,
	BASES = 3
};
enum { DEEPEST = 32, MOST_BASES = 64 };

static bool is_in(const struct target *target, const struct target_module *module)
{
	return module_needs(target, module, "libstdc++.so") ||
	       module_needs(target, module, "libc++.so");
}

static const char *name_of(const struct reader *reader, uintptr_t type_info)
{
	return reader_string(reader, reader_word(reader, type_info, TYPE_NAME));
}

/* A type_info is an object too, whose class says how its bases are listed. */
static bool is_described_by(const struct reader *reader, uintptr_t type_info, const char *start)
{
	const char *name =
	        name_of(reader, reader_word(reader, reader_word(reader, type_info, 0), TYPE_INFO));
	return name && has_prefix(name, start);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool derives_from(const struct reader *reader, uintptr_t class, uintptr_t base, int depth)
{
	if (class == base || depth == DEEPEST)
		return class == base;
	if (is_described_by(reader, class, "N10__cxxabiv120__si_class"))
		return derives_from(reader, reader_word(reader, class, ONLY_BASE), base, depth + 1);
	const long count = is_described_by(reader, class, "N10__cxxabiv121__vmi_class")
	                           ? (long)(reader_word(reader, class, BASE_COUNT) >> 32)
	                           : 0;
	for (long i = 0; i < count && i < MOST_BASES; i++)
		if (derives_from(reader, reader_word(reader, class, BASES + 2 * i), base,
		                 depth + 1))
			return true;
	return false;
}

/* With -fno-rtti there is no type_info, and the analysis looks for the vtable's symbol. */
static bool may_be_vtable(const struct reader *reader, uintptr_t word)
{
	uintptr_t before[2];
	return reader->target->module_at(reader->target, word, &(struct target_module){0}) &&
	       reader->target->read(reader->target, word + (uintptr_t)OFFSET_TO_TOP * sizeof word,
	                            before, sizeof before) &&
	       !before[0] && (!before[1] || is_described_by(reader, before[1], "N10__cxxabiv1"));
}

/* Pointer-free memory is not cleared, so its first word may be left from an earlier object. */
static enum header_fit read_header(struct header *header, const struct heap_object *object)
{
	struct reader *reader = object->reader;
	const uintptr_t word = *object->words;
	if (object->is_atomic)
		return HEADER_OF_OTHER_TYPE;
	if (!word)
		return HEADER_BLANK;
	if (word == header->word) {
		header->other = word;
		return HEADER_FITS;
	}
	if (!may_be_vtable(reader, word))
		return HEADER_WRONG;
	const uintptr_t class = reader_word(reader, word, TYPE_INFO),
	                known = header->word ? reader_word(reader, header->word, TYPE_INFO) : 0;
	if (header->word && (!known || !class))
		return HEADER_WRONG;
	if (!header->word || (class != known && derives_from(reader, class, known, 0))) {
		header->word = word;
		header->name = class ? name_of(reader, class) : NULL;
	} else if (!derives_from(reader, known, class, 0)) {
		return HEADER_OF_OTHER_TYPE;
	}
	header->other = word;
	return HEADER_FITS;
}

const struct language objects_of_cxx = {"C++", is_in, .read_header = read_header};
