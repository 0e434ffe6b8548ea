/*
 * Nix. Values, and environments of one variable, are allocated in batches. Only strings are
 * pointer-free. In release 2.8, the function that allocates tells attribute sets, lists and other
 * environments apart. Release 2.26 may be one stripped executable, so there their first words do.
 */
#include "inspect/object_layout.h"
#include "language.h"

enum form { FORM_OTHER, FORM_SET, FORM_LIST, FORM_ENVIRONMENT };
enum { VALUE_BYTES = 24, VALUE_TYPES = 256, LATER_VALUE_TYPES = 32, GRANULE = 16 };
enum { KNOWN_PAGES = 1 << 17, LARGEST_ON_SHARED_PAGE = 256, ADDRESS_BITS = 48 };

static const char *const types[] = {NULL, "attribute set", "list", "environment"};

static const char release_2_8[] = "2.8.", release_2_26[] = "2.26.";

/*
 * A page of the heap on which small objects with pointers have been allocated. libgc neither frees
 * nor unmaps a page with an object in use before the next collection, so until then the runtime can
 * read the page without a system call. `era` is when the page was last known to have such an
 * object. The reader's state is a table of these.
 */
struct known_page {
	uintptr_t number;
	uint64_t era;
};

/* An attribute set in release 2.8. */
struct set {
	uintptr_t position;
	uint32_t size, capacity;
	struct attribute {
		uintptr_t name, value, position;
	} attributes[];
};

static bool is_in(const struct target *target, const struct target_module *module)
{
	static const char sign[] = "NIX_SHOW_STATS";
	return module_symbol(target, module, "GC_malloc_many").is_imported &&
	       module_contains_bytes(target, module, sign, sizeof sign);
}

/* Reads a std::string. */
static const char *string_at(const struct reader *reader, uintptr_t string)
{
	return reader_name(reader, reader_word(reader, string, 0), reader_word(reader, string, 1),
	                   0);
}

/* The executable comes first: if it refers to the variable, its copy is the one in use. */
static const char *find_version(const struct reader *reader)
{
	const struct target *target = reader->target;
	struct target_module module;
	uintptr_t version = 0;
	for (size_t i = 0; !version && target->module_numbered(target, i, &module); i++)
		if (i == 0 || has_prefix(module_soname(target, &module), "libnix"))
			version = module_symbol(target, &module, "_ZN3nix10nixVersionB5cxx11E")
			                  .address;
	return string_at(reader, version);
}

static bool is_known(struct reader *reader, const struct target_module *module)
{
	static const char later[] = "2.26.3";
	const struct target *target = reader->target;
	const char *version = find_version(reader);
	if (version && has_prefix(version, release_2_8))
		reader->release = release_2_8;
	else if (version ? has_prefix(version, release_2_26)
	                 : module_contains_bytes(target, module, later, sizeof later))
		reader->release = release_2_26;
	if (reader->release == release_2_26 && !reader->state)
		reader->state = target->reserve(target, KNOWN_PAGES * sizeof(struct known_page));
	return reader->release;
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
		if (has_prefix(function, functions[i].start))
			return (int)functions[i].form;
	return FORM_OTHER;
}

/*
 * A value begins with a small number, which is 0 until the value is evaluated. An environment
 * begins with the address of its parent.
 */
static const char *batch_type(const struct heap_object *object)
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

/* In release 2.26 a set begins with a position, a size and a capacity, of four bytes each. */
static bool is_later_set(const struct heap_object *object)
{
	const uint32_t *head = (const void *)object->words;
	return object->size > GRANULE && object->size == GRANULE * (1 + (size_t)head[2]) &&
	       head[1] <= head[2] && !head[3];
}

/* If there was no memory for the table, all pages share one entry. */
static struct known_page *entry_for(const struct reader *reader, uintptr_t page)
{
	static struct known_page only;
	return reader->state ? (struct known_page *)reader->state + page % KNOWN_PAGES : &only;
}

static void note_page(const struct heap_object *object)
{
	const uintptr_t page = object->address / TARGET_PAGE;
	if (!object->is_atomic && object->size < LARGEST_ON_SHARED_PAGE)
		*entry_for(object->reader, page) =
		        (struct known_page){page, reader_era(object->reader)};
}

static bool is_null_or_address(uintptr_t word, size_t alignment)
{
	return !word || (word >= TARGET_PAGE && !(word >> ADDRESS_BITS) && word % alignment == 0);
}

/*
 * Returns the type of an object whose first word points to `first`. A list points to a value, which
 * begins with a small number or is still all zero. An environment points to its parent, which
 * begins with its own parent (null if it is the outermost) and then a value.
 */
static const char *type_that_holds(const uintptr_t *first)
{
	if (first[0] ? (uint32_t)first[0] < LATER_VALUE_TYPES : !first[1])
		return types[FORM_LIST];
	return is_null_or_address(first[0], GRANULE) && is_null_or_address(first[1], sizeof *first)
	               ? types[FORM_ENVIRONMENT]
	               : NULL;
}

/* The same for an address outside the known pages. It may be a vtable, or no address at all. */
static struct found_name type_that_holds_old(struct reader *reader, uintptr_t address)
{
	uintptr_t first[2];
	const char *type = reader->target->read(reader->target, address, first, sizeof first)
	                           ? type_that_holds(first)
	                           : NULL;
	const bool is_vtable =
	        type == types[FORM_ENVIRONMENT] &&
	        reader->target->module_at(reader->target, address, &(struct target_module){0});
	return (struct found_name){is_vtable ? NULL : type, 0};
}

/* object_at() is not safe for the first word, since another thread may be changing that block. */
static __attribute__((noinline)) const char *later_type(const struct heap_object *object)
{
	struct reader *reader = object->reader;
	const uintptr_t first = object->words[0];
	if (is_later_set(object))
		return types[FORM_SET];
	if (!first)
		return type_not_yet;
	struct known_page *page = entry_for(reader, first / TARGET_PAGE);
	const bool is_in_heap = first % GRANULE == 0 && page->number == first / TARGET_PAGE;
	if (is_in_heap && reader->target->is_this_process && page->era == reader_era(reader))
		return type_that_holds((const uintptr_t *)first);
	const char *type = reader_cached(reader, first, type_that_holds_old).name;
	if (is_in_heap && type)
		page->era = reader_era(reader);
	return type;
}

static const char *type_of(const struct heap_object *object)
{
	const bool is_later = object->reader->release != release_2_8;
	if (is_later)
		note_page(object);
	if (object->is_in_batch)
		return object->size < TARGET_PAGE ? batch_type(object) : NULL;
	if (object->is_atomic)
		return "string";
	if (object->is_uncollectable)
		return NULL;
	return is_later ? later_type(object) : types[object->form];
}

static bool is_set_in_slot(const struct heap_object *object)
{
	const struct set *set = (const void *)object->words;
	const uint32_t *head = (const void *)object->words;
	if (object->reader->release != release_2_8)
		return head[2] && head[1] <= head[2] && !head[3] &&
		       layout_slot_fits(object->size, GRANULE * (1 + (size_t)head[2]));
	const struct target *target = object->reader->target;
	return set->capacity && set->size <= set->capacity && set->position >= TARGET_PAGE &&
	       layout_slot_fits(object->size,
	                        sizeof *set + set->capacity * sizeof *set->attributes) &&
	       !target->object_at(target, set->position).start;
}

/* The upper half of a value's first word is padding, which may be left from the batch's link. */
static bool is_value_in_slot(size_t size, uintptr_t first)
{
	const uint32_t type = (uint32_t)first;
	return layout_slot_fits(size, VALUE_BYTES) && type && type < LATER_VALUE_TYPES;
}

/*
 * A list begins with the address of a value. An environment begins with that of its parent, and has
 * something after it, unlike an unused object that begins with the link of its batch.
 */
static const char *type_in_slot(const struct heap_object *object)
{
	const struct target *target = object->reader->target;
	if (object->is_atomic || object->is_uncollectable)
		return object->is_uncollectable ? NULL : "string";
	if (is_set_in_slot(object))
		return types[FORM_SET];
	if (is_value_in_slot(object->size, object->words[0]))
		return "value";
	if (!object->words[1] && (object->size == GRANULE || !object->words[2]))
		return type_not_yet;
	const struct target_object first = target->object_at(target, object->words[0]);
	uintptr_t words[2];
	if (!first.start || first.start != object->words[0] || first.kind != KIND_NORMAL ||
	    !target->read(target, first.start, words, sizeof words))
		return NULL;
	if (is_value_in_slot(first.size, words[0]) ||
	    (layout_slot_fits(first.size, VALUE_BYTES) && !words[0] && !words[1]))
		return types[FORM_LIST];
	return !words[0] || target->object_at(target, words[0]).start == words[0]
	               ? types[FORM_ENVIRONMENT]
	               : NULL;
}

static struct found_name attribute_name(struct reader *reader, uintptr_t string)
{
	return (struct found_name){string_at(reader, string), 0};
}

static void label(const struct heap_object *object, labeler *put)
{
	struct reader *reader = object->reader;
	const struct set *set = (const void *)object->words;
	const size_t count = set->size, capacity = set->capacity;
	if (reader->release != release_2_8 || count > capacity ||
	    object->size < sizeof *set + capacity * sizeof *set->attributes)
		return;
	for (size_t i = 0; i < count; i++) {
		const char *name =
		        reader_cached(reader, set->attributes[i].name, attribute_name).name;
		if (name)
			put(object->address, offsetof(struct set, attributes[i].value), name);
	}
}

const struct language objects_of_nix = {
        "Nix",         is_in, is_known, form_of, .type_of = type_of, .type_in_slot = type_in_slot,
        .label = label};
