#include "place.h"

#include "site.h"
#include "trace/output.h"

#include <limits.h>
#include <stdio.h>

struct place {
	struct node node;
	struct source_place source;
	const char *label;
	uint32_t id;
	uint32_t written_in; /* site_era() plus 1, or 0 */
};

static struct table places;
static struct region by_id;
static uint32_t count;

static bool is_same(const struct source_place *a, const struct source_place *b)
{
	return a->function == b->function && a->file == b->file && a->line == b->line &&
	       a->is_library == b->is_library;
}

static const char *label_of(const struct source_place *source)
{
	static char label[PATH_MAX + 16];
	if (!source->file || !source->line)
		return source->function ? source->function : source->file;
	(void)snprintf(label, sizeof label, "%s:%u", source->file, source->line);
	return memory_keep_text(label);
}

static struct place *find_or_add(const struct source_place *source)
{
	const uint64_t hash = hash_mix(
	        hash_mix(hash_mix(0, (uintptr_t)source->function), (uintptr_t)source->file),
	        source->line);
	for (struct node *node = table_chain(&places, hash); node; node = node->next)
		if (is_same(&((struct place *)node)->source, source))
			return (struct place *)node;
	struct place *place = count < MAX_SITES ? memory_keep(sizeof *place) : NULL;
	if (!place || !region_reserve(&by_id, ((size_t)count + 2) * sizeof(void *)))
		return NULL;
	*place = (struct place){{.hash = hash}, *source, label_of(source), count + 1, 0};
	if (!place->label || !table_add(&places, &place->node))
		return NULL;
	return ((struct place **)by_id.start)[++count] = place;
}

uint32_t place_number(const struct source_place *source)
{
	struct place *place = find_or_add(source);
	if (!place)
		return 0;
	if (place->written_in != site_era() + 1 && output_kinds()) {
		output_write(&RECORD(place, .place_id = place->id, .function = source->function,
		                     .file = source->file, .line = source->line,
		                     .library = source->is_library));
		place->written_in = site_era() + 1;
	}
	return place->id;
}

const char *place_label(uint32_t id)
{
	return ((struct place **)by_id.start)[id]->label;
}
