/*
 * Nix. Values and environments of one variable come in batches, and only strings are free of
 * pointers. The function that allocates tells attribute sets, lists and environments apart. A later
 * release may be one stripped executable, so there their first words do.
 */
#include "base/exports.h"
#include "base/memory.h"
#include "language.h"
#include "libgc/peek.h"
#include "peek_name.h"

enum form { FORM_OTHER, FORM_SET, FORM_LIST, FORM_ENVIRONMENT };
enum { VALUE_BYTES = 24, VALUE_TYPES = 256, LATER_VALUE_TYPES = 32, GRANULE = 16 };
enum { KNOWN_PAGES = 1 << 17, LARGEST_ON_SHARED_PAGE = 256, ADDRESS_BITS = 48 };

static const char *const types[] = {NULL, "attribute set", "list", "environment"};

static enum { RELEASE_UNKNOWN, RELEASE_2_8, RELEASE_2_26 } release;

/*
 * Pages of libgc's on which small objects with pointers have been born. A page with an object that
 * is in use is neither freed nor unmapped before the next collection, so until then it can be read
 * without a system call. `era` is the last time that it was known to have one.
 */
struct known_page {
	uintptr_t number;
	uint64_t era;
};
static struct region known_pages;

/* As release 2.8 has it. */
struct set {
	uintptr_t position;
	uint32_t size, capacity;
	struct attribute {
		uintptr_t name, value, position;
	} attributes[];
};

static bool is_in(const struct link_map *module)
{
	static const char sign[] = "NIX_SHOW_STATS";
	return exports_imports(module, "GC_malloc_many") &&
	       module_has_constant(module->l_ld, sign, sizeof sign);
}

/* Of a std::string. */
static const char *string_at(uintptr_t string)
{
	return peek_name(peek_word(string, 0), peek_word(string, 1), 0);
}

/* A program that names the variable has the copy that counts. */
static const char *find_version(void)
{
	const void *version = NULL;
	for (const struct link_map *map = _r_debug.r_map; map && !version; map = map->l_next)
		if (!*map->l_name || text_starts_with(exports_library_name(map), "libnix"))
			version = exports_find(map, "_ZN3nix10nixVersionB5cxx11E");
	return string_at((uintptr_t)version);
}

static bool is_known(const struct link_map *module)
{
	static const char later[] = "2.26.3";
	const char *version = find_version();
	if (version && text_starts_with(version, "2.8."))
		release = RELEASE_2_8;
	else if (version ? text_starts_with(version, "2.26.")
	                 : module_has_constant(module->l_ld, later, sizeof later))
		release = RELEASE_2_26;
	if (release == RELEASE_2_26)
		region_reserve(&known_pages, KNOWN_PAGES * sizeof(struct known_page));
	return release;
}

static int form_of(const char *function)
{
	static const struct {
		const char *start;
		enum form form;
	} functions[] = {
	        {"_ZN3nix9EvalState13allocBindingsE", FORM_SET},
	        {"_ZN3nix9EvalState6mkListE", FORM_LIST},
	        {"_ZN3nix9EvalState12callFunctionE", FORM_ENVIRONMENT},
	        {"_ZN3nix9ExprAttrs4evalE", FORM_ENVIRONMENT},
	        {"_ZN3nix7ExprLet4evalE", FORM_ENVIRONMENT},
	        {"_ZN3nix9EvalStateC", FORM_ENVIRONMENT},
	};
	for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
		if (text_starts_with(function, functions[i].start))
			return (int)functions[i].form;
	return FORM_OTHER;
}

/* A value begins with a small number, which is 0 until it is evaluated. An environment has a
 * parent. */
static const char *batch_type(const struct newborn *object)
{
	const uintptr_t first = object->words[0],
	                last = object->words[object->size / sizeof first - 1];
	if ((uint32_t)first < VALUE_TYPES && first % GRANULE) /* the rest of the word is padding */
		return "value";
	if (first >= VALUE_TYPES)
		return last ? types[FORM_ENVIRONMENT] : type_not_yet;
	return object->size == VALUE_BYTES && (first || !object->ends_batch) ? "value"
	                                                                     : type_not_yet;
}

/* A set has a position, a size and a capacity, of four bytes each. */
static bool is_later_set(const struct newborn *object)
{
	const uint32_t *head = (const void *)object->words;
	return object->size > GRANULE && object->size == GRANULE * (1 + (size_t)head[2]) &&
	       head[1] <= head[2] && !head[3];
}

/* Without memory for the table, all pages share one entry. */
static struct known_page *entry_for(uintptr_t page)
{
	static struct known_page only;
	return known_pages.start ? (struct known_page *)known_pages.start + page % KNOWN_PAGES
	                         : &only;
}

static void note_page(const struct newborn *object)
{
	const uintptr_t page = object->address / PEEK_PAGE;
	if (!object->is_atomic && object->size < LARGEST_ON_SHARED_PAGE)
		*entry_for(page) = (struct known_page){page, peek_era()};
}

static bool is_null_or_address(uintptr_t word, size_t alignment)
{
	return !word || (word >= PEEK_PAGE && !(word >> ADDRESS_BITS) && word % alignment == 0);
}

/*
 * Gives the type of an object from the first two words of what the object begins with. A list
 * begins with a value, which has a small number or is still all zero. An environment begins with
 * its parent, which has its own parent (none if it is the outermost) and then a value.
 */
static const char *type_that_holds(const uintptr_t *first)
{
	if (first[0] ? (uint32_t)first[0] < LATER_VALUE_TYPES : !first[1])
		return types[FORM_LIST];
	return is_null_or_address(first[0], GRANULE) && is_null_or_address(first[1], sizeof *first)
	               ? types[FORM_ENVIRONMENT]
	               : NULL;
}

static struct peeked type_that_holds_old(uintptr_t address)
{
	uintptr_t first[2];
	const char *type = peek(address, first, sizeof first) ? type_that_holds(first) : NULL;
	const bool is_vtable =
	        type == types[FORM_ENVIRONMENT] && module_span((const void *)address).end;
	return (struct peeked){is_vtable ? NULL : type, 0};
}

/* libgc is not asked about the first word: another thread may be changing the block there. */
static const char *later_type(const struct newborn *object)
{
	const uintptr_t first = object->words[0];
	if (is_later_set(object))
		return types[FORM_SET];
	if (!first)
		return type_not_yet;
	struct known_page *page = entry_for(first / PEEK_PAGE);
	const bool is_in_heap = first % GRANULE == 0 && page->number == first / PEEK_PAGE;
	if (is_in_heap && page->era == peek_era())
		return type_that_holds((const uintptr_t *)first);
	const char *type = peek_cached(first, type_that_holds_old).name;
	if (is_in_heap && type)
		page->era = peek_era();
	return type;
}

static const char *type_of(const struct newborn *object)
{
	if (release != RELEASE_2_8)
		note_page(object);
	if (object->is_in_batch)
		return object->size < PEEK_PAGE ? batch_type(object) : NULL;
	if (object->is_atomic)
		return "string";
	if (object->is_uncollectable)
		return NULL;
	return release == RELEASE_2_8 ? types[object->form] : later_type(object);
}

static struct peeked attribute_name(uintptr_t string)
{
	return (struct peeked){string_at(string), 0};
}

static void label(const uintptr_t *object, size_t size, labeler *put)
{
	const struct set *set = (const void *)object;
	const size_t count = set->size, capacity = set->capacity;
	if (release != RELEASE_2_8 || count > capacity ||
	    size < sizeof *set + capacity * sizeof *set->attributes)
		return;
	for (size_t i = 0; i < count; i++) {
		const char *name = peek_cached(set->attributes[i].name, attribute_name).name;
		if (name)
			put(set,
			    (size_t)((const char *)&set->attributes[i].value - (const char *)set),
			    name);
	}
}

const struct language language_nix = {"Nix",         is_in, is_known, form_of, .type_of = type_of,
                                      .label = label};
