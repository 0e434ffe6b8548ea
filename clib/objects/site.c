#include "site.h"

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
	return memory_keep_text(label);
}

static void write_site(const struct site *site, const struct gclife_site *descriptor,
                       const void *caller, size_t size)
{
	if (!output_kinds())
		return;
	if (site->stack)
		stack_write(site->stack);
	output_count(0, 0, wire_check(site->number, size));
	output_write(&(struct record){
	        RECORD_SITE,
	        .numbers = {site->number, descriptor->gclife_line, (uintptr_t)caller,
	                    site->stack ? site->stack->number : 0, size},
	        .texts = {site->type, descriptor->gclife_file, descriptor->gclife_function,
	                  descriptor->gclife_host}});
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
	site->type = type ? memory_keep_text(type) : "";
	site->is_nit = descriptor->gclife_host && strcmp(descriptor->gclife_host, "nit") == 0;
	site->label = label_of(origin->descriptor, origin->caller);
	if (!site->type || !site->label || !table_add(&sites_by_place, &site->node))
		return NULL;
	site->number = site_count++;
	((struct site **)sites_by_number.start)[site->number] = site;
	((uint64_t *)usual_sizes.start)[site->number] = size;
	write_site(site, descriptor, origin->descriptor ? NULL : origin->caller, size);
	return site;
}

static const struct site *look_up(const struct site *key)
{
	for (struct node *node = table_chain(&sites_by_place, key->node.hash); node;
	     node = node->next) {
		const struct site *site = (const struct site *)node;
		if (site->place == key->place && site->given_type == key->given_type &&
		    site->stack == key->stack)
			return site;
	}
	return NULL;
}

static void cache(const struct site *site, const struct origin *origin)
{
	static size_t turn;
	if (!site->stack)
		site_cache[site_cache_slot(site->place, origin->type)] = site;
	if (!site->stack || !site->stack->slots || !origin->return_address ||
	    site_cached_above(origin, origin->return_address))
		return;
	site_cache_set(origin, origin->return_address)[turn++ % SITE_CACHE_WAYS] = site;
}

const struct site *site_find(const struct origin *origin, struct stack *stack, size_t size)
{
	const void *place = origin_place(origin);
	uint64_t hash = hash_mix(hash_mix((uintptr_t)place, (uintptr_t)origin->type << 20),
	                         (uintptr_t)stack);
	const struct site key = {
	        .node.hash = hash, .place = place, .given_type = origin->type, .stack = stack};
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
