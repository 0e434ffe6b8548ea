#include "crystal_makers.h"

#include "crystal_source.h"
#include "languages/languages.h"

struct crystal_makers {
	struct symbols *symbols;
	const struct module *module;
	const struct code *code;
	const GArray *allocations;
	time_t built;
	struct crystal_source *source; /* null until it is needed */
};

struct crystal_makers *crystal_makers_new(struct symbols *symbols, const struct module *module,
                                          const struct code *code, const GArray *allocations,
                                          time_t built)
{
	const struct crystal_makers makers = {symbols, module, code, allocations, built, NULL};
	return g_memdup2(&makers, sizeof makers);
}

void crystal_makers_free(struct crystal_makers *makers)
{
	g_clear_pointer(&makers->source, crystal_source_free);
	g_free(makers);
}

static const struct allocation *allocation_at(const struct crystal_makers *makers, unsigned place)
{
	return &g_array_index(makers->allocations, struct allocation, place);
}

static struct frame frame_of(const struct crystal_makers *makers, unsigned place)
{
	return (struct frame){makers->module,
	                      allocation_at(makers, place)->return_address - makers->module->bias};
}

static bool is_in(const struct location *location, const char *file)
{
	return location->file && g_str_has_suffix(location->file, file);
}

/* Returns the place's locations from the inside out, without the inlined bindings of libgc. */
static GArray *locate(const struct crystal_makers *makers, unsigned place)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	symbols_locate(makers->symbols, frame_of(makers, place), "", locations);
	for (const struct location *first = (void *)locations->data;
	     locations->len > 1 && (is_in(first, "/gc/boehm.cr") || is_in(first, "/gc.cr"));)
		g_array_remove_index(locations, 0);
	return locations;
}

enum maker_kind crystal_maker_kind(struct crystal_makers *makers, unsigned place)
{
	static struct lazy_regex buffer = LAZY_REGEX(
	                                 "^(Pointer\\(.*\\)[.#])?(__gclife_)?(m|re)alloc$"),
	                         instance = LAZY_REGEX("(^|\\.)(new|(__gclife_)?allocate)($|:)");
	g_autoptr(GArray) locations = locate(makers, place);
	const char *function = g_array_index(locations, struct location, 0).function;
	return lazy_regex_match(&buffer, function, NULL)     ? MAKER_OF_BUFFER
	       : lazy_regex_match(&instance, function, NULL) ? MAKER_OF_INSTANCE
	                                                     : MAKER_UNKNOWN;
}

/* Returns the end of a method's symbol, which is the type of its result; or null. */
static const char *result_in(const char *symbol)
{
	int depth = 0;
	for (const char *at = symbol + strlen(symbol); --at > symbol;) {
		depth += (*at == ')') - (*at == '(');
		if (!depth && *at == ':' && at[-1] != ':' && at[1] != ':')
			return at + 1;
	}
	return NULL;
}

/*
 * A method that returns the new object has the object's class as its result. An optimised function
 * may leave any object in the register for a result that nobody uses, so the method must also
 * belong to that class.
 */
static char *class_by_result(const char *symbol)
{
	const char *result = result_in(symbol);
	const size_t stem = result ? strcspn(result, "(") : 0;
	return stem && !g_str_has_suffix(result, "+") && strncmp(symbol + 1, result, stem) == 0 &&
	                       strchr("(@:#+", symbol[1 + stem])
	               ? g_utf8_make_valid(result, -1)
	               : NULL;
}

/*
 * A linker may cut an inherited method's symbol at its `@`, which leaves only the class. The method
 * is then known to be a constructor by its line, or because nothing is inlined in this build: the
 * call still goes through Crystal's own wrapper of libgc.
 */
static char *class_by_cut_symbol(const struct crystal_makers *makers, unsigned place,
                                 const char *symbol, const struct location *maker)
{
	const struct frame callee = {makers->module,
	                             allocation_at(makers, place)->callee - makers->module->bias};
	g_autofree char *whole = languages_whole_symbol(symbol, "new");
	const char *wrapper =
	        whole && !maker->file ? symbols_name_at(makers->symbols, callee) : NULL;
	return whole && (g_str_has_suffix(maker->function, ".new") ||
	                 (wrapper && g_str_has_prefix(wrapper, "__crystal_malloc")))
	               ? g_utf8_make_valid(symbol + 1,
	                                   (gssize)(strlen(symbol + 1) -
	                                            (size_t)g_str_has_suffix(symbol, "+")))
	               : NULL;
}

static struct source_class class_in_source(struct crystal_makers *makers,
                                           const struct location *maker)
{
	if (!maker->file || !maker->inlined ||
	    !g_regex_match_simple("^new($|:)", maker->function, G_REGEX_RAW, 0))
		return (struct source_class){0};
	if (!makers->source)
		makers->source = crystal_source_new(symbols_file(makers->symbols, makers->module),
		                                    makers->built);
	return crystal_source_class(makers->source, maker->file, maker->line);
}

char *crystal_maker_class(struct crystal_makers *makers, unsigned place)
{
	g_autoptr(GArray) locations = locate(makers, place);
	const struct location *maker = (void *)locations->data;
	if (maker->inlined) {
		struct source_class class = class_in_source(makers, maker);
		if (!class.is_final)
			g_clear_pointer(&class.name, g_free);
		return class.name;
	}
	/* Without lines, a later allocation in the function may be that of an inlined constructor.
	 */
	const uint64_t start = symbols_start(makers->symbols, frame_of(makers, place));
	if (!start || (!maker->file && place && frame_of(makers, place - 1).address > start) ||
	    !allocation_is_returned(makers->code, allocation_at(makers, place)))
		return NULL;
	const char *symbol =
	        symbols_name_at(makers->symbols, (struct frame){makers->module, start});
	if (!symbol || *symbol != '*')
		return NULL;
	return result_in(symbol) ? class_by_result(symbol)
	                         : class_by_cut_symbol(makers, place, symbol, maker);
}

/* A class without `initialize` has a constructor in primitives.cr, so its caller says more. */
char *crystal_maker_description(struct crystal_makers *makers, unsigned place, uint32_t id,
                                char **definer)
{
	g_autoptr(GArray) locations = locate(makers, place);
	if ((*definer = class_in_source(makers, (void *)locations->data).name))
		return g_strdup_printf("Crystal type %u (%s.new)", id, *definer);
	FOR_EACH_ITEM (const struct location, location, locations)
		if (location->file && location->line && !is_in(location, "/primitives.cr"))
			return g_strdup_printf("Crystal type %u (%s:%d)", id,
			                       basename(location->file), location->line);
	return g_strdup_printf("Crystal type %u", id);
}
