#include "site.h"

#include "base/settings.h"
#include "format/births.h"
#include "libgc/layout.h"
#include "shorten.h"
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
static uint32_t era_start; /* the first site number since site_forget_places() */
static bool has_cached, any_has_many_types, any_has_headers;

bool site_is_at_limit(void)
{
	return site_count == MAX_SITES;
}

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

/* A type that is noted at run time may carry its source mark after this character. */
#define MARK_SEPARATOR '\037'

static const char *type_source_of(const struct gclife_site *descriptor, const char *noted_type,
                                  bool has_marks)
{
	const char *separator = noted_type ? strchr(noted_type, MARK_SEPARATOR) : NULL;
	if (noted_type)
		return separator ? separator + 1 : NULL;
	return has_marks ? descriptor->gclife_type_source : NULL;
}

static void write_site(const struct site *site, const struct gclife_site *descriptor,
                       const struct origin *origin, size_t size)
{
	if (!output_kinds())
		return;
	const struct gclife_site *inner = origin->inner == descriptor ? NULL : origin->inner;
	const bool has_marks =
	        descriptor->gclife_struct_size > offsetof(struct gclife_site, gclife_type_source);
	/* Write the module too: a rebuilt one has the table that names its types' fields. */
	module_of(origin->descriptor ? (const void *)origin->descriptor : origin->caller);
	modules_write_for(site->callers, site->caller_count);
	output_count(0, 0, wire_check(site->number, size));
	output_write(&RECORD_WITH_BYTES(
	        site, site->callers, site->caller_count * sizeof *site->callers,
	        .site_id = site->number, .type = site->type, .file = descriptor->gclife_file,
	        .line = descriptor->gclife_line, .function = descriptor->gclife_function,
	        .host = descriptor->gclife_host,
	        .caller = origin->descriptor ? 0 : (uintptr_t)origin->caller,
	        .stack_id = site->stack, .usual_size = size,
	        .inner = inner ? label_of(inner, NULL) : NULL,
	        .inner_function = inner ? inner->gclife_function : NULL,
	        .scanned = !site->is_atomic, .source = has_marks ? descriptor->gclife_source : NULL,
	        .type_source = type_source_of(descriptor, origin->type, has_marks)));
}

/*
 * Returns a lasting copy of a type's name. gclife.h notes a C++ type as the signature of a template
 * function, which ends in `gclife_T = TYPE]`, so TYPE is extracted from that.
 */
static const char *keep_type(const char *noted)
{
	static const char lead[] = "gclife_T = ";
	static char shortened[LONGEST_TYPE + 1];
	const char *argument = strstr(noted, lead);
	char *type = (char *)memory_keep_text(
	        shorten(argument ? argument + strlen(lead) : noted, shortened, LONGEST_TYPE));
	if (type)
		*strchrnul(type, MARK_SEPARATOR) = '\0';
	char *end = type && argument && *type ? strchr(type, '\0') - 1 : NULL;
	if (end && *end == ']')
		*end = '\0';
	if (end && end - type > 3 && strcmp(end - 3, " []") == 0)
		memcpy(end - 3, "[]", sizeof "[]");
	return type;
}

/*
 * Sets the site's type and label. With --stacks, one place has many sites, which are mostly created
 * one after another, so the previous site's strings are reused if its key is the same.
 */
static bool name(struct site *site, const struct origin *origin)
{
	const struct site *last = site_count > era_start ? site_numbered(site_count - 1) : NULL;
	if (last && site_has_key(last, site->key) && !site->label && !last->has_places) {
		site->type = last->type;
		site->label = last->label;
		return true;
	}
	const char *type = origin->type || !origin->descriptor ? origin->type
	                                                       : origin->descriptor->gclife_type;
	const void *own =
	        origin->path ? (const void *)site->callers[site->caller_count - 1] : origin->caller;
	site->type = type ? keep_type(type) : "";
	if (!site->label)
		site->label = memory_keep_text(label_of(origin->descriptor, own));
	return site->type && site->label;
}

static struct site *add(const struct site *key, const struct origin *origin, size_t size)
{
	static const struct gclife_site unknown;
	const struct gclife_site *descriptor = origin->descriptor ? origin->descriptor : &unknown;
	if (site_is_at_limit() ||
	    !region_reserve(&sites_by_number, ((size_t)site_count + 1) * sizeof(void *)) ||
	    !region_reserve(&usual_sizes, ((size_t)site_count + 1) * sizeof(uint64_t)))
		return NULL;
	struct site *site = memory_keep(sizeof *site);
	if (!site)
		return NULL;
	*site = *key;
	site->is_nit = descriptor->gclife_host && strcmp(descriptor->gclife_host, "nit") == 0;
	site->caller = origin->caller;
	site->usual_size = size;
	site->is_from_other_allocator = origin->is_from_other_allocator;
	if (!name(site, origin))
		return NULL;
	site->number = site_count++;
	((struct site **)sites_by_number.start)[site->number] = site;
	((uint64_t *)usual_sizes.start)[site->number] = size;
	write_site(site, descriptor, origin, size);
	return site;
}

static struct site *look_up(struct site_key key)
{
	for (struct node *node = table_chain(&sites_by_place, site_hash(0, key)); node;
	     node = node->next)
		if (site_has_key((struct site *)node, key))
			return (struct site *)node;
	return NULL;
}

/* Adds the site to the table. If that fails, the place simply gets another site next time. */
static struct site *enter(struct site *site)
{
	if (site) {
		site->node.hash = site_hash(0, site->key);
		table_add(&sites_by_place, &site->node);
	}
	return site;
}

static const struct site *cache(const struct site *site)
{
	if (site && !site_is_unsettled()) {
		site_cache[site_cache_slot(site->key)] = site;
		has_cached = true;
	}
	return site;
}

static void choose_typer(struct site *site)
{
	site->typer = languages_find_typer(site->caller);
	/* A new tick makes each thread renew its log, and so learn that log_change() is now barred.
	 */
	if (site_has_many_types(site) && !any_has_many_types)
		provider_ticks()->count++;
	any_has_many_types |= site_has_many_types(site);
	any_has_headers |= site->typer.language && site->typer.language->read_header;
}

static bool keep_frames(struct site *site, const struct stack_capture *frames)
{
	if (settings.stacks) {
		site->stack = output_kinds() ? stack_write(frames) : 0;
	} else if (frames->depth) {
		uintptr_t *callers = memory_keep(frames->depth * sizeof *callers);
		if (!callers)
			return false;
		site->callers = memcpy(callers, frames->frames, frames->depth * sizeof *callers);
		site->caller_count = (uint16_t)frames->depth;
	}
	return true;
}

static struct site *add_for_object(const struct origin *origin, const struct stack_capture *frames,
                                   const void *object, size_t size)
{
	size_t room = 0;
	const int kind = libgc.GC_get_kind_and_size(object, &room);
	struct site key = {.key = origin_key(origin),
	                   .label = frames->label,
	                   .has_places = frames->label,
	                   .has_debug_header = room > size + libgc.GC_get_debug_header_size(),
	                   .is_uncollectable = layout_is_uncollectable(kind)};
	key.is_atomic =
	        kind == GC_I_PTRFREE || (key.is_uncollectable && kind == KIND_ATOMIC_UNCOLLECTABLE);
	struct site *site = keep_frames(&key, frames) ? add(&key, origin, size) : NULL;
	if (site && !origin->descriptor && !origin->type)
		choose_typer(site);
	return site;
}

const struct site *site_find(const struct origin *origin, const struct stack_capture *frames,
                             const void *object, size_t size)
{
	const struct site_key key = origin_key(origin);
	if (!settings.stacks && (origin->path || !frames->depth)) {
		const struct site *known = look_up(key);
		return cache(known ? known : enter(add_for_object(origin, frames, object, size)));
	}
	const uint64_t hash = site_hash(stack_hash(frames), key);
	const uint32_t number = stack_site(hash, &(uint32_t){UINT32_MAX});
	if (number != STACK_NO_SITE)
		return site_numbered(number);
	const struct site *site = add_for_object(origin, frames, object, size);
	return site && stack_set_site(hash, site->number) ? site : NULL;
}

const struct site *site_find_with_type(const struct site *untyped, const char *type, size_t size)
{
	const struct site key = {.key = {untyped, NULL, type},
	                         .stack = untyped->stack,
	                         .callers = untyped->callers,
	                         .caller_count = untyped->caller_count,
	                         .label = untyped->label,
	                         .is_atomic = untyped->is_atomic};
	const struct site *site = look_up(key.key);
	if (!site)
		site = enter(
		        add(&key, &(struct origin){.type = type, .caller = untyped->caller}, size));
	return site ? cache(site) : untyped;
}

void site_empty_cache(void)
{
	/* Only sites of this era are cached. A forked child must touch few of its parent's pages.
	 */
	const uint32_t sites = has_cached ? site_count - era_start : 0;
	const bool has_few = sites < SITE_CACHE_SIZE / 16;
	for (uint32_t i = 0; i < (has_few ? sites : SITE_CACHE_SIZE); i++) {
		const size_t slot =
		        has_few ? site_cache_slot(site_numbered(era_start + i)->key) : i;
		if (PEEK(site_cache[slot]))
			POKE(site_cache[slot], NULL);
	}
	has_cached = false;
}

void site_forget_places(void)
{
	site_empty_cache();
	table_clear(&sites_by_place);
	stack_forget_all();
	era_start = site_count;
	site_forgettings++;
}
