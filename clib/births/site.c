#include "site.h"

#include "module.h"
#include "output.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const struct site *_Atomic *site_cache;
struct region sites_by_number, site_usual_sizes;
static struct table sites_by_place;
static uint32_t site_count;

/* It cannot fail: without an open output, there would be nowhere to count the loss. */
void site_start(void)
{
	static const struct site *_Atomic slots[SITE_CACHE_SIZE];
	site_cache = slots;
}

static const char *keep(const char *text)
{
	return text ? memory_keep_text(text) : "";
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
	return keep(label);
}

static bool describe(struct site *site, const struct origin *origin)
{
	static const struct gclife_site unknown;
	const struct gclife_site *descriptor = origin->descriptor ? origin->descriptor : &unknown;
	site->caller = origin->descriptor ? NULL : origin->caller;
	site->line = descriptor->gclife_line;
	site->type = keep(origin->type ? origin->type : descriptor->gclife_type);
	site->file = keep(descriptor->gclife_file);
	site->function = keep(descriptor->gclife_function);
	site->host = keep(descriptor->gclife_host);
	site->label = label_of(origin->descriptor, origin->caller);
	return site->type && site->file && site->function && site->host && site->label;
}

static const struct site *add(const struct site *key, const struct origin *origin)
{
	if (site_count == MAX_SITES ||
	    !region_reserve(&sites_by_number, ((size_t)site_count + 1) * sizeof(void *)) ||
	    !region_reserve(&site_usual_sizes, ((size_t)site_count + 1) * sizeof(uint64_t)))
		return NULL;
	struct site *site = memory_keep(sizeof *site);
	if (!site)
		return NULL;
	*site = *key;
	if (!describe(site, origin) || !table_add(&sites_by_place, &site->node))
		return NULL;
	site->number = site_count++;
	((struct site **)sites_by_number.start)[site->number] = site;
	((uint64_t *)site_usual_sizes.start)[site->number] = site->usual_size;
	output_site(site);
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
	const struct site key = {.node.hash = hash,
	                         .place = place,
	                         .given_type = origin->type,
	                         .stack = stack,
	                         .usual_size = size};
	const struct site *site = look_up(&key);
	if (!site)
		site = add(&key, origin);
	if (site)
		cache(site, origin);
	return site;
}

void site_forget_places(void)
{
	table_clear(&sites_by_place);
	for (size_t i = 0; site_cache && i < SITE_CACHE_SIZE; i++)
		POKE(site_cache[i], NULL);
}
