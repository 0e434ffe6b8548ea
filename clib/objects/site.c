#include "site.h"

#include "shorten.h"
#include "trace/modules.h"
#include "trace/output.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const struct site *_Atomic site_cache[SITE_CACHE_SIZE];
static struct region sites_by_number, usual_sizes;
static struct table sites_by_place;
static uint32_t site_count;

const struct site *site_numbered(uint32_t number)
{
	return ((struct site **)sites_by_number.start)[number];
}

uint32_t site_put_births(void *bytes, const detail_t *details, size_t count)
{
	return record_put_births(bytes, details, count, usual_sizes.start, site_count);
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
	const uintptr_t own = (uintptr_t)origin->own, *callers = some ? some->frames : &own;
	const uint32_t count = some ? some->depth : own != 0;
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
	                          whole ? whole->number : 0, size},
	                         {site->type, descriptor->gclife_file, descriptor->gclife_function,
	                          descriptor->gclife_host, inner ? label_of(inner, NULL) : NULL,
	                          inner ? inner->gclife_function : NULL},
	                         callers});
}

static const struct site *add(const struct site *key, const struct origin *origin, size_t size)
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
	static char shortened[LONGEST_TYPE + 1];
	site->type = type ? memory_keep_text(shorten(type, shortened, LONGEST_TYPE)) : "";
	site->is_nit = descriptor->gclife_host && strcmp(descriptor->gclife_host, "nit") == 0;
	site->label = memory_keep_text(label_of(origin->descriptor, site->key.place));
	if (!site->type || !site->label || !table_add(&sites_by_place, &site->node))
		return NULL;
	site->number = site_count++;
	((struct site **)sites_by_number.start)[site->number] = site;
	((uint64_t *)usual_sizes.start)[site->number] = size;
	write_site(site, descriptor, origin, size);
	return site;
}

static const struct site *look_up(const struct site *key)
{
	for (struct node *node = table_chain(&sites_by_place, key->node.hash); node;
	     node = node->next) {
		const struct site *site = (const struct site *)node;
		if (site_has_key(site, key->key) && site->stack == key->stack)
			return site;
	}
	return NULL;
}

static void cache(const struct site *site, const struct origin *origin)
{
	static size_t turn;
	if (!site->stack)
		site_cache[site_cache_slot(site->key, 0)] = site;
	else if (settings.stacks && site->stack->slots &&
	         origin->frame[1] == site->stack->frames[0] && !site_cached_above(origin))
		site_cache_set(origin)[turn++ % SITE_CACHE_WAYS] = site;
}

const struct site *site_find(const struct origin *origin, struct stack *stack, size_t size)
{
	const struct site_key parts = origin_key(origin);
	const uint64_t hash =
	        hash_mix(hash_mix(hash_mix((uintptr_t)parts.place, (uintptr_t)parts.type << 20),
	                          (uintptr_t)parts.inner),
	                 (uintptr_t)stack);
	const struct site key = {.node.hash = hash, .key = parts, .stack = stack};
	const struct site *site = look_up(&key);
	if (!site)
		site = add(&key, origin, size);
	if (site)
		cache(site, origin);
	return site;
}

void site_forget_places(void)
{
	for (size_t i = 0; sites_by_place.count && i < SITE_CACHE_SIZE; i++)
		if (PEEK(site_cache[i])) /* a child then copies few of its parent's pages */
			POKE(site_cache[i], NULL);
	table_clear(&sites_by_place);
}
