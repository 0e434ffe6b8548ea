/*
 * Crystal. The compiler writes a `new` method for each class, which allocates the instance, and
 * buffers come from `Pointer(T).malloc`. So the frames of an allocation name its type, even if the
 * program was not built with `gclife crystal`. Memory for a type without pointers is not scanned.
 */
#include "languages.h"

#define BUFFER " buffer"

static bool starts_with_any(const char *text, const char *const *starts)
{
	while (*starts && !g_str_has_prefix(text, *starts))
		starts++;
	return *starts;
}

#define STARTS_WITH_ANY(text, ...) starts_with_any(text, (const char *const[]){__VA_ARGS__, NULL})

static bool is_in_file(const struct location *location, const char *name)
{
	return location->file && location->role != ROLE_OWN &&
	       g_str_has_suffix(location->file, name);
}

/* An inlined frame has no class in its name, so its file is checked too. */
static bool is_collectors(const struct location *location)
{
	return STARTS_WITH_ANY(location->function, "GC.", "__crystal_malloc",
	                       "__crystal_realloc") ||
	       is_in_file(location, "/gc/boehm.cr") || is_in_file(location, "/gc.cr");
}

static bool is_pointers(const struct location *location)
{
	return g_str_has_prefix(location->function, "Pointer(") ||
	       is_in_file(location, "/pointer.cr") || is_in_file(location, "/primitives.cr") ||
	       is_in_file(location, "/gclife_prelude.cr");
}

/* Returns `Type` if the function is `Type` followed by one of `methods`, and otherwise null. */
static char *owner_if(const struct location *location, const char *const *methods)
{
	for (; *methods; methods++)
		if (g_str_has_suffix(location->function, *methods))
			return g_strndup(location->function,
			                 strlen(location->function) - strlen(*methods));
	return NULL;
}

#define OWNER_IF(location, ...) owner_if(location, (const char *const[]){__VA_ARGS__, NULL})

static char *buffer_type(const char *pointer, const struct location *user)
{
	const char *arguments = pointer + strlen("Pointer"), *entry = "Pointer(Hash::Entry";
	if (g_str_has_prefix(pointer, entry))
		return g_strdup_printf("Hash%.*s" BUFFER,
		                       (int)(strlen(pointer) - strlen(entry) - 1),
		                       pointer + strlen(entry));
	if (user && (g_str_has_prefix(user->function, "Array(") || is_in_file(user, "/array.cr")))
		return g_strconcat("Array", arguments, BUFFER, NULL);
	if (user && (g_str_has_prefix(user->function, "Deque(") || is_in_file(user, "/deque.cr")))
		return g_strconcat("Deque", arguments, BUFFER, NULL);
	if (user && (g_str_has_prefix(user->function, "Hash(") || is_in_file(user, "/hash.cr")))
		return g_strdup("Hash index");
	return g_strdup(pointer);
}

/* A string is made in place, in a buffer that gets its header last. */
static bool makes_string(const struct location *location)
{
	return STARTS_WITH_ANY(location->function, "String::Builder#", "String::Builder.") ||
	       is_in_file(location, "/string.cr") || is_in_file(location, "/string/builder.cr");
}

/*
 * Returns the first frame outside the collector's bindings. An allocation that the compiler itself
 * wrote passes through `__crystal_malloc`.
 */
static const struct location *find_maker(const GArray *locations, bool *is_by_compiler)
{
	const struct location *at = (const void *)locations->data, *end = at + locations->len;
	for (*is_by_compiler = false; at < end && is_collectors(at); at++)
		*is_by_compiler |= g_str_has_prefix(at->function, "__crystal_");
	return at;
}

static char *class_by_constructor(const GArray *locations)
{
	bool is_by_compiler;
	const struct location *maker = find_maker(locations, &is_by_compiler);
	return is_by_compiler && maker < &g_array_index(locations, struct location, locations->len)
	               ? OWNER_IF(maker, ".new", ".allocate")
	               : NULL;
}

static char *site_type(struct site_clues *clues)
{
	const struct site *site = clues->site;
	const GArray *locations = clues->locations;
	bool is_by_compiler;
	const struct location *first = (const void *)locations->data, *end = first + locations->len,
	                      *at = find_maker(locations, &is_by_compiler);
	if (at == end || (at == first && !*site->description->noted_type))
		return NULL;
	g_autofree char *pointer = *site->description->noted_type
	                                   ? g_strdup(site->description->noted_type)
	                                   : OWNER_IF(at, ".malloc", "#realloc");
	const struct location *user = at;
	while (user < end && is_pointers(user))
		user++;
	if (user < end && !is_by_compiler && makes_string(user) && !*site->description->noted_type)
		return g_strdup("String");
	if (pointer && g_str_has_prefix(pointer, "Pointer(") && g_str_has_suffix(pointer, ")"))
		return user < end && is_in_file(user, "/string/builder.cr")
		               ? g_strdup("String")
		               : buffer_type(pointer, user < end ? user : NULL);
	if (*site->description->noted_type || !site->description->header.word)
		return NULL;
	char *name = class_by_constructor(locations);
	clues->has_type_id = !name; /* a method may have called `allocate` itself */
	return name;
}

/* Gives `Store.remember` for `*Store::remember<String, Order>:Session`. */
static char *function_name(const char *symbol)
{
	static struct lazy_regex method = LAZY_REGEX(
	        "^\\*(?:([A-Z(].*?)\\+?(?:@[A-Z].*?)?(?:(#)|(:):))?" /* owner */
	        "([a-z_]\\w*[?!=]?|[-+*/%&|^~<>=!?[\\]]+?)"          /* name */
	        "(?::[a-z_]\\w*)*(?:<[A-Z(&].*>)?(?::[A-Z(].*)?$");  /* arguments and result */
	g_autoptr(GMatchInfo) match = NULL;
	if (*symbol != '*' && *symbol != '~')
		return strcmp(symbol, "__crystal_main") == 0 ? g_strdup("top level") : NULL;
	if (*symbol == '~')
		return g_strdup(g_str_has_prefix(symbol, "~proc") ? "block" : symbol + 1);
	if (!lazy_regex_match(&method, symbol, &match))
		return g_strdup(symbol + 1);
	const char *made = g_strrstr(symbol, ">:");
	g_autofree char *owner = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 4);
	/* `Box.new(1)` is called on `Box(T)`, and only its result has the arguments. */
	if (made && strrchr(made, ')') && strcmp(name, "new") == 0 && strchr(owner, '(') &&
	    strncmp(made + 2, owner, strcspn(owner, "(") + 1) == 0)
		return g_strdup_printf("%.*s.new", (int)(strrchr(made, ')') + 1 - (made + 2)),
		                       made + 2);
	g_autofree char *colon = g_match_info_fetch(match, 3);
	return g_match_info_expand_references(match, *colon ? "\\1.\\4" : "\\1\\2\\4", NULL);
}

/* Gives `Store::@@cache` for the class variable `Store::cache`. */
static char *variable_name(const char *symbol)
{
	const char *last = g_strrstr(symbol, "::");
	return last && g_ascii_isupper(*symbol) && (g_ascii_islower(last[2]) || last[2] == '_')
	               ? g_strdup_printf("%.*s::@@%s", (int)(last - symbol), symbol, last + 2)
	               : NULL;
}

/* lld cuts a symbol at its `@`, which leaves only the class. */
static char *whole_symbol(const char *symbol, const char *method)
{
	if (*symbol != '*' || !method ||
	    !g_regex_match_simple("^\\*([A-Z]\\w*::)*[A-Z]\\w*(\\(.*\\))?\\+?$", symbol,
	                          G_REGEX_RAW, 0) ||
	    strchr(symbol, '#') || strstr(symbol, ")::"))
		return NULL;
	const bool is_of_class =
	        g_regex_match_simple("^(new|allocate|malloc)$", method, G_REGEX_RAW, 0);
	return g_strconcat(symbol, is_of_class ? "::" : "#", method, NULL);
}

/*
 * The compiler gives the `new` that it writes the line of the user's `initialize`, so the name must
 * tell. An inlined method has no class in its name, so its file must tell.
 */
static bool is_allocator(const char *symbol, const char *file)
{
	static struct lazy_regex constructors = LAZY_REGEX("^(\\*.*::)?(new|allocate)($|[<:])"),
	                         sources =
	                                 LAZY_REGEX("/(gc|gc/boehm|pointer|gclife_prelude)\\.cr$"),
	                         methods = LAZY_REGEX("^(m|re)alloc(_atomic)?$");
	return lazy_regex_match(&constructors, symbol, NULL) ||
	       (lazy_regex_match(&sources, file, NULL) && lazy_regex_match(&methods, symbol, NULL));
}

#define KEEP_IN_CLASS_VARIABLE                                                                     \
	"keep the object in an ordinary class variable too, for as long as it is in use"
#define USE_WEAK_REF                                                                               \
	"Make that reference a WeakRef, or set it to nil when you are done with the object."

/* A String has the type id 1, its size in bytes, its size in characters or 0, and then its bytes.
 */
static bool append_value(struct example *example, const char *type, uint64_t address)
{
	const struct piece *piece = example_piece(example, address);
	uint32_t head[3];
	if ((type && strcmp(type, "String") != 0) ||
	    !example_read(example, address, head, sizeof head) || head[0] != 1 || head[2] > head[1])
		return false;
	/* Without a type, only the null byte after the text shows that this is a String. */
	uint8_t end = !type;
	example_read(example, address + sizeof head + head[1], &end, 1);
	if (end && piece->node != NO_NODE)
		return false;
	example_append_string(example,
	                      (struct characters){address + sizeof head, head[1], ENCODING_UTF8});
	return true;
}

struct language language_crystal = {
        .name = "Crystal",
        .append_value = append_value,
        .host = "crystal",
        .executable_text = "__crystal_",
        .source_suffix = ".cr",
        .symbol_prefix = "*",
        .library_top_file = "prelude.cr",
        .library_sources = LAZY_REGEX("/gclife/crystal/"),
        .package_sources = LAZY_REGEX("(^|/)lib/[^/]+/src/"),
        .lineless_library_symbols =
                LAZY_REGEX("^\\*(GC|Pointer|Slice|Array|Deque|Hash|Set|String|IO|JSON|Crystal)\\b"),
        .allocator_symbols =
                LAZY_REGEX("^(__crystal_|\\*(GC|Pointer\\(.*\\))(@.*)?(::|#))(m|re)alloc"),
        .scheduler = LAZY_REGEX(
                "/(fiber|thread|pthread|concurrent|evented)\\.cr$|/(fiber|event_loop)/|"
                "/crystal/"
                "(scheduler|\\w*event)|^(Fiber|Thread|Crystal::(Scheduler|EventLoop|System))\\b"),
        .is_allocator = is_allocator,
        .function_name = function_name,
        .variable_name = variable_name,
        .whole_symbol = whole_symbol,
        .site_type = site_type,
        .constructed_type = class_by_constructor,
        .containers =
                LAZY_REGEX("^(\\w*String|Hash index)$|" BUFFER "$|^(Array|Hash|Deque|Pointer)\\("),
        .producer = "Crystal",
        .field_prefix = "@",
        .setting_call = "lib LibGC; fun tune = $(n : LibC::SizeT); end; LibGC.tune($)",
        .build_command = "gclife crystal --trace build FILE",
        .cures[CURE_GROWTH] = "If a cache holds it, a WeakRef lets unused entries go.",
        .cures[CURE_CHURN] = "To save collections, reuse these objects, use a struct in place of a "
                             "class, or write to an IO instead of building strings.",
        .cures[CURE_LARGE_BLOCKS] = "Reuse one Array or IO::Memory with #clear, or give it its "
                                    "final capacity when you create it.",
        .cures[CURE_SCANNED_DATA] =
                "Keep the numbers in a Slice or an Array of a number type, which is not scanned.",
        .cures[CURE_FIBERS] = "Make each fiber end: close the Channel or the IO that it waits for "
                              "when that is no longer needed, or wait in a select with a timeout.",
        .cures[CURE_LARGE_FRAMES] =
                "Use Bytes.new in place of a large StaticArray, since Bytes are not scanned.",
        .cures[CURE_NUMBERS_IN_VARIABLE] = "Keep the numbers in a Slice in place of a StaticArray, "
                                           "since a Slice of numbers is not scanned.",
        .cures[CURE_DISABLED] =
                "Call GC.enable once for each GC.disable, as soon as it is safe to collect.",
        .cures[CURE_SELF_POINTER] = USE_WEAK_REF,
        .cures[CURE_FINALIZER_CYCLE] = USE_WEAK_REF,
        .cures[CURE_POINTER_IN_MALLOC] = KEEP_IN_CLASS_VARIABLE,
        .cures[CURE_POINTER_IN_MAPPING] = KEEP_IN_CLASS_VARIABLE,
        .cures[CURE_POINTER_IN_THREAD_LOCAL] = KEEP_IN_CLASS_VARIABLE,
        .cures[CURE_POINTER_IN_ATOMIC] =
                "store it as a reference or a Pointer, and not as a number or in Bytes",
        .cures[CURE_NATIVE_GROWTH] = "libgc never frees what a lib function allocates, so call "
                                     "that library's free function in an ensure block.",
        .cures[CURE_FINALIZED_MEMORY] =
                "Give the class a #close that frees it and call that in an ensure block, or take "
                "the memory from Bytes.new so that libgc counts it.",
        .cures[CURE_FINALIZED_DESCRIPTORS] = "Call #close in an ensure block, or open it with a "
                                             "block as in File.open(path) { |file| ... }.",
        .cures[CURE_UNRETURNED_MEMORY] =
                "Run 10.times { GC.collect } when a burst of work has ended.",
        .cures[CURE_NUMBER_IN_FIELD] =
                "Clear the instance variable when it is no longer needed, or move it into a class "
                "that has only numbers, which is not scanned.",
};
