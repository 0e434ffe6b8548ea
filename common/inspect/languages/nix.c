/*
 * Nix. Values, and environments of one variable, are allocated in batches. Only strings are
 * pointer-free. In release 2.8, the function that allocates tells attribute sets, lists and other
 * environments apart. Later releases may be one stripped executable, so there their first words do.
 */
#include "nix.h"

#include "inspect/object_layout.h"

enum form { FORM_OTHER, FORM_SET, FORM_LIST, FORM_ENVIRONMENT };
enum { VALUE_TYPES = 256, LATER_VALUE_TYPES = 32, GRANULE = 16, PACKED_TYPE_MASK = 7 };
enum { LARGEST_ON_SHARED_PAGE = 256, ADDRESS_BITS = 48 };

static const char *const types[] = {NULL, "attribute set", "list", "environment"};

enum { FROM_2_8, FROM_2_20, FROM_2_30 };

static const struct nix_layout layouts[] = {
        [FROM_2_8] = {false, false, 24, .thunk_type = 10, .call_type = 11, .function_type = 12},
        [FROM_2_20] = {true, false, 24, .thunk_type = 10, .call_type = 11, .function_type = 12},
        [FROM_2_30] = {true, true, 16, .thunk_type = 3, .call_type = 2, .function_type = 4},
};

static const char library[] = "libnixexpr";

static bool is_in(const struct target *target, const struct target_module *module)
{
	static const char sign[] = "NIX_SHOW_STATS";
	return module_symbol(target, module, "GC_malloc_many").is_imported &&
	       (module_needs(target, module, library) ||
	        module_contains_bytes(target, module, sign, sizeof sign));
}

/* A module that uses the evaluator's library has inlined code that takes values from batches too.
 */
static struct target_module evaluator_for(const struct target *target,
                                          const struct target_module *user)
{
	struct target_module module;
	for (size_t i = 0; target->module_numbered(target, i, &module); i++)
		if (has_prefix(module_soname(target, &module), library))
			return module;
	return *user;
}

/*
 * The layout is chosen by what comes with it, and not by the number of the release. The variable
 * noPos has the size of a position. The class ExprBlackHole came after positions had become
 * indexes. To pack types into pointers, Nix must tell libgc that such pointers are displaced.
 */
static const struct nix_layout *find_layout(const struct target *target,
                                            const struct target_module *module)
{
	static const char black_hole[] = "N3nix13ExprBlackHoleE";
	enum { POSITION_IN_2_8 = 16 };
	if (module_symbol(target, module, "_ZN3nix5noPosE").size == POSITION_IN_2_8)
		return &layouts[FROM_2_8];
	if (!module_contains_bytes(target, module, black_hole, sizeof black_hole))
		return NULL;
	return &layouts[module_symbol(target, module, "GC_register_displacement").is_imported
	                        ? FROM_2_30
	                        : FROM_2_20];
}

static bool is_known(struct reader *reader, const struct target_module *module)
{
	const struct target *target = reader->target;
	const struct target_module evaluator = evaluator_for(target, module);
	const struct nix_layout *layout = find_layout(target, &evaluator);
	if (!layout || (!reader->state &&
	                !(reader->state = target->reserve(target, sizeof(struct nix_state)))))
		return false;
	reader->release = layout;
	nix_state(reader)->module = evaluator;
	return true;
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
 * A value begins with a small number or with a tagged pointer, and is all zero until it has been
 * evaluated. An environment begins with the address of its parent.
 */
static const char *batch_type(const struct heap_object *object)
{
	const uintptr_t first = object->words[0],
	                last = object->words[object->size / sizeof first - 1];
	if (first % GRANULE) /* the upper half of a small number's word is padding */
		return "value";
	if (first >= VALUE_TYPES)
		return last ? types[FORM_ENVIRONMENT] : type_not_yet;
	return object->size == nix_layout(object->reader)->value_bytes &&
	                       (first || !object->ends_batch)
	               ? "value"
	               : type_not_yet;
}

static struct nix_page *entry_for(const struct reader *reader, uintptr_t page)
{
	return &nix_state(reader)->pages[page % NIX_KNOWN_PAGES];
}

static void note_page(const struct heap_object *object)
{
	const uintptr_t page = object->address / TARGET_PAGE;
	if (!object->is_atomic && object->size < LARGEST_ON_SHARED_PAGE)
		*entry_for(object->reader, page) =
		        (struct nix_page){page, reader_era(object->reader)};
}

static bool is_null_or_address(uintptr_t word, size_t alignment)
{
	return !word || (word >= TARGET_PAGE && !(word >> ADDRESS_BITS) && word % alignment == 0);
}

/*
 * Returns the type of an object whose first word points to `first`. A list points to a value, which
 * begins with its type or is still all zero. An environment points to its parent, which
 * begins with its own parent (null if it is the outermost) and then a value.
 */
static const char *type_that_holds(const struct reader *reader, const uintptr_t *first)
{
	if (!first[0]                          ? !first[1]
	    : nix_layout(reader)->packs_values ? first[0] & PACKED_TYPE_MASK
	                                       : (uint32_t)first[0] < LATER_VALUE_TYPES)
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
	                           ? type_that_holds(reader, first)
	                           : NULL;
	const bool is_vtable =
	        type == types[FORM_ENVIRONMENT] &&
	        reader->target->module_at(reader->target, address, &(struct target_module){0});
	return (struct found_name){is_vtable ? NULL : type, 0};
}

/* In release 2.34 a string is scanned. It has its length, then its bytes and a null byte. */
static bool is_counted_string(const struct heap_object *object)
{
	const size_t length = object->words[0], word = sizeof *object->words;
	if (!nix_layout(object->reader)->packs_values || !length || length >= object->size)
		return false;
	if (!object->is_slot)
		return object->size == word + length + 1;
	const char *text = (const char *)(object->words + 1);
	return layout_slot_fits(object->size, word + length + 1) &&
	       memchr(text, 0, length + 1) == text + length &&
	       (length >= word || !(object->words[1] >> 8 * length));
}

/* object_at() is not safe for the first word, since another thread may be changing that block. */
static __attribute__((noinline)) const char *later_type(const struct heap_object *object)
{
	struct reader *reader = object->reader;
	const uintptr_t first = object->words[0];
	if (is_counted_string(object))
		return "string";
	if (nix_read_set(object, false).stride)
		return types[FORM_SET];
	if (!first)
		return type_not_yet;
	struct nix_page *page = entry_for(reader, first / TARGET_PAGE);
	const bool is_in_heap = first % GRANULE == 0 && page->number == first / TARGET_PAGE;
	if (is_in_heap && reader->target->is_this_process && page->era == reader_era(reader))
		return type_that_holds(reader, (const uintptr_t *)first);
	const char *type = reader_cached(reader, first, type_that_holds_old).name;
	if (is_in_heap && type)
		page->era = reader_era(reader);
	return type;
}

static const char *type_of(const struct heap_object *object)
{
	const bool is_later = nix_layout(object->reader)->has_tables;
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

/* In release 2.8, a set begins with the address of a position, which is not in the heap. */
static bool is_set_in_slot(const struct heap_object *object)
{
	const struct target *target = object->reader->target;
	return nix_read_set(object, true).stride &&
	       (nix_layout(object->reader)->has_tables ||
	        !target->object_at(target, object->words[0]).start);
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
	if (is_counted_string(object))
		return "string";
	if (is_set_in_slot(object))
		return types[FORM_SET];
	if (nix_is_value(object->reader, object->size, object->words[0]))
		return "value";
	if (!object->words[1] && (object->size == GRANULE || !object->words[2]))
		return type_not_yet;
	const struct target_object first = target->object_at(target, object->words[0]);
	uintptr_t words[2];
	if (!first.start || first.start != object->words[0] || first.kind != KIND_NORMAL ||
	    !target->read(target, first.start, words, sizeof words))
		return NULL;
	if (nix_is_value(object->reader, first.size, words[0]) ||
	    (layout_slot_fits(first.size, nix_layout(object->reader)->value_bytes) && !words[0] &&
	     !words[1]))
		return types[FORM_LIST];
	return !words[0] || target->object_at(target, words[0]).start == words[0]
	               ? types[FORM_ENVIRONMENT]
	               : NULL;
}

const struct language objects_of_nix = {"Nix",
                                        is_in,
                                        is_known,
                                        form_of,
                                        .type_of = type_of,
                                        .type_in_slot = type_in_slot,
                                        .label = nix_label,
                                        .next_frame = nix_next_frame,
                                        .describe_frame = nix_describe_frame};
