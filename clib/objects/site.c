#include "site.h"

#include "libgc/layout.h"
#include "shorten.h"
#include "trace/births.h"
#include "trace/modules.h"
#include "trace/output.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const struct site *_Atomic site_cache[SITE_CACHE_SIZE];
_Atomic uint32_t site_forgettings;
struct region sites_by_number;
static struct region usual_sizes;
static struct table sites_by_place;
static uint32_t site_count;
static bool any_has_many_types, any_has_headers;

bool site_any_has_many_types(void)
{
	return any_has_many_types;
}

bool site_any_has_headers(void)
{
	return any_has_headers;
}

uint32_t site_put_births(void *bytes, const detail_t *details, size_t count)
{
	return births_put(bytes, details, count, usual_sizes.start, site_count);
}

static const char *label_of(const struct gclife_site *descriptor, const void *caller)
{
	static char label[PATH_MAX + 32];
	const struct module *module = descriptor ? NULL : module_of(caller);
	if (descriptor)
		(void)snprintf(label, sizeof label, "%s:%u", descriptor->gclife_file,
		               descriptor->gclife_line);
	else if (module)
		(void)snprintf(label, sizeof label, "%s+0x%" PRIxPTR, basename(module->path),
		               (uintptr_t)caller - module->bias);
	else
		(void)snprintf(label, sizeof label, "%p", caller);
	return label;
}

static void write_site(const struct site *site, const struct gclife_site *descriptor,
                       const struct origin *origin, size_t size)
{
	if (!output_kinds())
		return;
	const struct stack *whole = settings.stacks ? site->stack : NULL,
	                   *some = whole ? NULL : site->stack;
	const uintptr_t *callers = some ? some->frames : NULL;
	const uint32_t count = some ? some->depth : 0;
	const struct gclife_site *inner = origin->inner == descriptor ? NULL : origin->inner;
	if (whole)
		stack_write(site->stack);
	module_of(origin->descriptor ? (const void *)origin->descriptor
	                             : origin->caller); /* a rebuilt one has the fields */
	for (uint32_t i = 0; i < count; i++)
		module_of((const void *)callers[i]);
	output_count(0, 0, wire_check(site->number, size));
	output_write(
	        &(struct record){RECORD_SITE,
	                         count * (uint32_t)sizeof *callers,
	                         {site->number, descriptor->gclife_line,
	                          origin->descriptor ? 0 : (uintptr_t)origin->caller,
	                          whole ? whole->number : 0, size, !site->is_atomic},
	                         {site->type, descriptor->gclife_file, descriptor->gclife_function,
	                          descriptor->gclife_host, inner ? label_of(inner, NULL) : NULL,
	                          inner ? inner->gclife_function : NULL},
	                         callers});
}

/* gclife.h notes a C++ type as the signature of a function, which ends in `gclife_T = TYPE]`. */
static const char *keep_type(const char *noted)
{
	static const char lead[] = "gclife_T = ";
	static char shortened[LONGEST_TYPE + 1];
	const char *argument = strstr(noted, lead);
	char *type = (char *)memory_keep_text(
	        shorten(argument ? argument + strlen(lead) : noted, shortened, LONGEST_TYPE));
	char *end = type && argument && *type ? strchr(type, '\0') - 1 : NULL;
	if (end && *end == ']')
		*end = '\0';
	if (end && end - type > 3 && strcmp(end - 3, " []") == 0)
		memcpy(end - 3, "[]", sizeof "[]");
	return type;
}

static struct site *add(const struct site *key, const struct origin *origin, size_t size)
{
	static const struct gclife_site unknown;
	const struct gclife_site *descriptor = origin->descriptor ? origin->descriptor : &unknown;
	const char *type = origin->type ? origin->type : descriptor->gclife_type;
	if (site_count == MAX_SITES ||
	    !region_reserve(&sites_by_number, ((size_t)site_count + 1) * sizeof(void *)) ||
	    !region_reserve(&usual_sizes, ((size_t)site_count + 1) * sizeof(uint64_t)))
		return NULL;
	struct site *site = memory_keep(sizeof *site);
	if (!site)
		return NULL;
	*site = *key;
	site->type = type ? keep_type(type) : "";
	site->is_nit = descriptor->gclife_host && strcmp(descriptor->gclife_host, "nit") == 0;
	const void *own = origin->path ? (const void *)site->stack->frames[site->stack->depth - 1]
	                               : origin->caller;
	site->label =
	        site->label ? site->label : memory_keep_text(label_of(origin->descriptor, own));
	site->caller = origin->caller;
	site->usual_size = size;
	site->is_from_other_allocator = origin->is_from_other_allocator;
	if (!site->type || !site->label || !table_add(&sites_by_place, &site->node))
		return NULL;
	site->number = site_count++;
	((struct site **)sites_by_number.start)[site->number] = site;
	((uint64_t *)usual_sizes.start)[site->number] = size;
	write_site(site, descriptor, origin, size);
	return site;
}

static struct site *look_up(const struct site *key)
{
	for (struct node *node = table_chain(&sites_by_place, key->node.hash); node;
	     node = node->next) {
		struct site *site = (struct site *)node;
		if (site_has_key(site, key->key) && site->stack == key->stack)
			return site;
	}
	return NULL;
}

static void cache(const struct site *site)
{
	site_cache[site_cache_slot(site->key)] = site;
}

static struct site key_of(struct site_key parts, struct stack *stack)
{
	const uint64_t hash =
	        hash_mix(hash_mix(hash_mix((uintptr_t)parts.place, (uintptr_t)parts.type << 20),
	                          (uintptr_t)parts.inner),
	                 (uintptr_t)stack);
	return (struct site){.node.hash = hash, .key = parts, .stack = stack};
}

static void choose_typer(struct site *site)
{
	site->typer = upcalls.find_typer(site->caller);
	any_has_many_types |= site_has_many_types(site);
	any_has_headers |= site->typer.language && site->typer.language->read_header;
}

const struct site *site_find(const struct origin *origin, struct stack *stack, const void *object,
                             size_t size)
{
	struct site key = key_of(origin_key(origin), stack), *site = look_up(&key);
	if (!site) {
		size_t room = 0;
		const int kind = libgc.GC_get_kind_and_size(object, &room);
		key.has_debug_header = room > size + libgc.GC_get_debug_header_size();
		key.is_uncollectable = layout_is_uncollectable(kind);
		key.is_atomic = kind == GC_I_PTRFREE ||
		                (key.is_uncollectable && kind == KIND_ATOMIC_UNCOLLECTABLE);
		if ((site = add(&key, origin, size)) && !origin->descriptor && !origin->type)
			choose_typer(site);
	}
	if (site && (!site->stack || origin->path))
		cache(site);
	return site;
}

const struct site *site_find_with_type(const struct site *untyped, const char *type, size_t size)
{
	struct site key = key_of((struct site_key){untyped, NULL, type}, untyped->stack);
	key.label = untyped->label;
	key.is_atomic = untyped->is_atomic;
	const struct site *site = look_up(&key);
	if (!site)
		site = add(&key, &(struct origin){.type = type, .caller = untyped->caller}, size);
	if (site)
		cache(site);
	return site ? site : untyped;
}

void site_forget_places(void)
{
	for (size_t i = 0; sites_by_place.count && i < SITE_CACHE_SIZE; i++)
		if (PEEK(site_cache[i])) /* a child then copies few of its parent's pages */
			POKE(site_cache[i], NULL);
	table_clear(&sites_by_place);
	site_forgettings++;
}
