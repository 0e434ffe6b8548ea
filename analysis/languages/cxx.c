/*
 * C++. The allocator's template argument gives the type of a container's storage, and the vtable
 * gives the class of an object.
 */
#include "languages.h"
#include "text/demangle.h"

static char *storage_type(const char *function)
{
	static struct lazy_regex allocate =
	        LAZY_REGEX("^(?:\\w+::)?(?:gc_allocator(?:_ignore_off_page)?"
	                   "|traceable_allocator)<(.*?) ?>::allocate\\(");
	g_autoptr(GMatchInfo) match = NULL;
	if (!lazy_regex_match(&allocate, function, &match))
		return NULL;
	g_autofree char *element = g_match_info_fetch(match, 1);
	const bool is_node = g_regex_match_simple(
	        "^std::(\\w+::)*_\\w+(node|_ptr_inplace|_emplace)<", element, G_REGEX_RAW, 0);
	return g_strconcat(element, is_node ? "" : "[]", NULL);
}

static char *class_of(const struct site_clues *clues)
{
	const char *name = clues->site->description->header.class_name;
	g_autofree char *symbol = *name ? g_strconcat("_ZTV", name + (*name == '*'), NULL)
	                                : g_strdup(clues->header_symbol);
	g_autofree char *vtable =
	        symbol && g_str_has_prefix(symbol, "_ZTV") ? demangle(symbol) : NULL;
	return vtable ? g_strdup(vtable + strlen("vtable for ")) : NULL;
}

static char *site_type(struct site_clues *clues)
{
	if (*clues->site->description->noted_type)
		return NULL;
	FOR_EACH_ITEM (const struct location, location, clues->locations) {
		char *type = strstr(location->function, ">::allocate(")
		                     ? storage_type(location->function)
		                     : NULL;
		if (type)
			return type;
		if (location->role == ROLE_OWN)
			break;
	}
	return clues->site->description->header.word ? class_of(clues) : NULL;
}

/* In libstdc++, a std::string begins with the address of its characters and their number. */
static bool append_value(struct example *example, const char *type, uint64_t address)
{
	static struct lazy_regex strings =
	        LAZY_REGEX("^std::(__cxx11::basic_string<char(,.*)?>|string)$");
	if (!type || !g_str_has_prefix(type, "std::") || !lazy_regex_match(&strings, type, NULL))
		return false;
	example_append_string(example, (struct characters){example_word(example, address, 0),
	                                                   example_word(example, address, 1),
	                                                   ENCODING_UTF8});
	return true;
}

struct language language_cxx = {
        .name = "C++",
        .append_value = append_value,
        .base = &language_c,
        .host = "c++",
        .executable_text = "libstdc++.so",
        .library_sources = LAZY_REGEX("/include/c\\+\\+/|(^|/)(gc_cpp|gc_allocator)\\.h$"),
        .library_symbols = LAZY_REGEX("^_ZZ?N?[KVRO]*(S[tabsiod]|9__gnu_cxx"
                                      "|\\d+(gc_allocator|traceable_allocator))"),
        .allocator_symbols = LAZY_REGEX("^_Zn[wa]|^_ZN\\w+n[wa]E[mj]|^operator new"),
        .site_type = site_type,
        .containers = LAZY_REGEX("^std::"),
        .build_command = "gclife c++ --trace ARGUMENTS",
        .cures[CURE_LARGE_BLOCKS] = "Reuse one block, reserve() a container's final size, or use "
                                    "gc_allocator_ignore_off_page or GC_malloc_ignore_off_page.",
        .cures[CURE_SCANNED_DATA] = "Unless it hides pointers in numbers, allocate it with new "
                                    "(PointerFreeGC) or GC_MALLOC_ATOMIC, and clear it yourself.",
        .cures[CURE_LOCK_FOR_FREE] =
                "Remove the delete or GC_FREE, and leave those objects to the collector. A "
                "container with a gc_allocator frees its storage too, so reuse it with clear().",
        .cures[CURE_NATIVE_GROWTH] =
                "libgc frees nothing from plain new or std::allocator, and runs no destructor of a "
                "class derived only from gc. Use delete or a std::unique_ptr, or give the members "
                "a gc_allocator.",
        .cures[CURE_FINALIZED_MEMORY] =
                "Destroy each one with delete or a std::unique_ptr when you are done with it, or "
                "give its members a gc_allocator so that libgc counts them.",
        .cures[CURE_FINALIZED_DESCRIPTORS] =
                "Destroy each one with delete or a std::unique_ptr when you are done with it, so "
                "that its destructor closes the file then.",
        .cures[CURE_POINTER_IN_MALLOC] = "give the container a traceable_allocator, or take that "
                                         "memory from GC_MALLOC_UNCOLLECTABLE",
};
