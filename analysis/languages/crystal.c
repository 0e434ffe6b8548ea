/*
 * Crystal. The compiler writes a `new` for each class, which makes the instance, and buffers come
 * from `Pointer(T).malloc`. Those frames name the type, unless `gclife crystal` has noted it.
 */
#include "languages.h"
#include "names/site_locations.h"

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

/* Inlined frames have no class in their names. */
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

/* Of `Type.method` or `Type#method`, or null. */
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

/* The first that is not the collector's. The compiler's own allocations pass `__crystal_malloc`. */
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

/* A method may call `allocate` itself. Then a constructor elsewhere may tell whose type id that is.
 */
static char *class_by_header(struct symbols *symbols, const struct site *site)
{
	char *name = NULL;
	FOR_EACH (const struct site, other, site->process->sites) {
		if (name || other->header.word != site->header.word ||
		    other->usual_size != site->usual_size)
			continue;
		g_autoptr(GArray) locations = site_locations(symbols, other);
		name = class_by_constructor(locations);
	}
	return name;
}

char *crystal_type(struct symbols *symbols, const struct site *site, const GArray *locations)
{
	bool is_by_compiler;
	const struct location *first = (const void *)locations->data, *end = first + locations->len,
	                      *at = find_maker(locations, &is_by_compiler);
	if (at == end || (at == first && !*site->noted_type))
		return NULL;
	g_autofree char *pointer = *site->noted_type ? g_strdup(site->noted_type)
	                                             : OWNER_IF(at, ".malloc", "#realloc");
	const struct location *user = at;
	while (user < end && is_pointers(user))
		user++;
	if (user < end && !is_by_compiler && makes_string(user) && !*site->noted_type)
		return g_strdup("String");
	if (pointer && g_str_has_prefix(pointer, "Pointer(") && g_str_has_suffix(pointer, ")"))
		return user < end && is_in_file(user, "/string/builder.cr")
		               ? g_strdup("String")
		               : buffer_type(pointer, user < end ? user : NULL);
	if (*site->noted_type || !site->header.word)
		return NULL;
	char *name = class_by_constructor(locations);
	return name ? name : class_by_header(symbols, site);
}
