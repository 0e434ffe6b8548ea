#include "followed.h"

#include "model/population.h"

/* The model keeps each tag for good, so beyond this many, new objects count as having none. */
enum { MOST_TAGS = 1000 };

struct count {
	double objects, bytes;
};

/* The objects of one site and tag. A site's `observed` is a table of its parts, by their owners. */
struct part {
	struct live_row row;
	struct count present; /* born and not gone */
	struct count left;    /* by the collection `epoch`, as far as its deaths have been read */
	uint64_t epoch;       /* the number of the latest collection when the part last changed */
};

struct entry {
	struct live_process shown; /* must come first */
	GPtrArray *parts, *tables;
	bool has_counted_first; /* the first collection in the model is in the figures */
};

struct followed {
	struct model *model;
	GPtrArray *entries;
	unsigned begun; /* how many of the model's processes have had an entry */
};

static void entry_free(void *data)
{
	struct entry *entry = data;
	if (entry->shown.free_data)
		entry->shown.free_data(entry->shown.data);
	FOR_EACH (struct site, site, entry->shown.process->sites)
		site->observed = NULL;
	g_array_unref(entry->shown.rows);
	g_ptr_array_unref(entry->tables);
	g_ptr_array_unref(entry->parts);
	g_free(entry);
}

static void add_new_entries(struct followed *followed)
{
	for (; followed->begun < followed->model->processes->len; followed->begun++) {
		const struct entry entry = {
		        .shown = {.process = followed->model->processes->pdata[followed->begun],
		                  .rows = g_array_new(FALSE, FALSE, sizeof(struct live_row))},
		        .parts = g_ptr_array_new_with_free_func(g_free),
		        .tables =
		                g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)};
		g_ptr_array_add(followed->entries, g_memdup2(&entry, sizeof entry));
	}
}

/* Returns null for a process that has ended and has been shown. */
static struct entry *entry_of(struct followed *followed, const struct process *process)
{
	add_new_entries(followed);
	FOR_EACH (struct entry, entry, followed->entries)
		if (entry->shown.process == process)
			return entry;
	return NULL;
}

/* Without a tag the model's owner is a thread, and all the threads share one part. */
static struct part *part_of(const struct site *site, const struct owner *owner)
{
	struct part *part = site->observed ? g_hash_table_lookup(site->observed, owner) : NULL;
	return part || !site->observed ? part : g_hash_table_lookup(site->observed, NULL);
}

static struct part *part_for_births(struct followed *followed, const struct births *births)
{
	struct site *site = births->site;
	const struct tag *tag =
	        births->tag && strcmp(births->tag->name, NO_TAG) != 0 ? births->tag : NULL;
	void *key = tag ? (void *)&tag->objects : NULL;
	struct part *part = site->observed ? g_hash_table_lookup(site->observed, key) : NULL;
	struct entry *entry = part ? NULL : entry_of(followed, site->process);
	if (!entry)
		return part;
	if (!site->observed)
		g_ptr_array_add(entry->tables, site->observed = g_hash_table_new(NULL, NULL));
	g_ptr_array_add(entry->parts, part = g_new0(struct part, 1));
	part->row = (struct live_row){.site = site, .tag = tag ? tag->name : ""};
	g_hash_table_insert(site->observed, key, part);
	followed->model->interests.tags &= g_hash_table_size(site->process->tags) <= MOST_TAGS;
	return part;
}

static void catch_up(struct part *part)
{
	const struct process *process = part->row.site->process;
	const unsigned count = process->collections->len;
	const uint64_t latest = count ? process_collection(process, count)->number : 0;
	if (part->epoch != latest)
		part->left = part->present;
	part->epoch = latest;
}

static void change(struct count *count, double objects, double bytes)
{
	*count = (struct count){count->objects + objects, count->bytes + bytes};
}

static void born(void *followed, const struct births *births, double weight)
{
	struct part *part = part_for_births(followed, births);
	const double count = (double)births->count * weight, bytes = count * (double)births->size;
	if (!part)
		return;
	catch_up(part);
	part->row.born += count;
	part->row.born_bytes += bytes;
	change(&part->present, count, bytes);
}

static void met(G_GNUC_UNUSED void *followed, const struct fate *fate)
{
	struct part *part = part_of(fate->site, fate->owner);
	if (!part)
		return;
	catch_up(part);
	if (fate->outcome == FATE_RESIZED) {
		part->row.born_bytes += MAX(fate->bytes, 0);
		change(&part->present, 0, fate->bytes);
		return;
	}
	change(&part->present, -fate->count, -fate->bytes);
	if (fate->outcome == FATE_DIED)
		change(&part->left, -fate->count, -fate->bytes);
}

static void swept(void *followed, const struct process *process)
{
	struct entry *entry = entry_of(followed, process);
	if (!entry)
		return;
	entry->shown.figures.has_live = true;
	FOR_EACH (struct part, part, entry->parts) {
		catch_up(part);
		part->row.live = MAX(part->left.objects, 0);
		part->row.live_bytes = MAX(part->left.bytes, 0);
	}
}

/* When finalizers report the deaths, only the next collection shows that all of them have come. */
static void settled(void *followed, const struct process *process, G_GNUC_UNUSED uint64_t next)
{
	swept(followed, process);
}

struct followed *followed_new(struct model *model)
{
	const struct followed start = {model, g_ptr_array_new_with_free_func(entry_free), 0};
	struct followed *followed = g_memdup2(&start, sizeof start);
	model->interests.tags = true;
	model->interests.objects = (struct object_observer){born, met, settled, swept, followed};
	return followed;
}

void followed_free(struct followed *followed)
{
	g_ptr_array_unref(followed->entries);
	g_free(followed);
}

static void count_collections(struct entry *entry)
{
	struct live_figures *figures = &entry->shown.figures;
	const struct process *process = entry->shown.process;
	for (unsigned i = 1; i <= process->collections->len; i++) {
		const struct collection *collection = process_collection(process, i);
		const bool counts = !collection->census && (i > 1 || !entry->has_counted_first);
		figures->collections += counts;
		figures->collector_ns += counts ? collection->duration : 0;
		figures->heap_size = collection->heap_size;
		figures->free_bytes = collection->free_bytes;
		figures->unmapped_bytes = collection->collector.unmapped_bytes;
	}
	entry->has_counted_first = process->collections->len > 0;
	FOR_EACH_ITEM (const struct pause, pause, process->pauses) {
		unsigned bucket = 0;
		while (pause->length > live_pause_limit(bucket))
			bucket++;
		figures->pauses[bucket]++;
		figures->pause_ns += pause->length;
	}
}

/*
 * The reader needs only the latest collection to go on. The model's trends and gauges refer to the
 * others by their places, so they mean nothing afterwards; the parts here do not use them.
 */
static void forget_collections(struct process *process)
{
	const unsigned count = process->collections->len;
	g_array_set_size(process->pauses, 0);
	if (count < 2)
		return;
	g_array_remove_range(process->collections, 0, count - 1);
	process->trend.settled = process->trend.settled == count;
	process->trend.fullest = process->trend.samples = 0;
}

void followed_absorb(struct followed *followed)
{
	const struct model *model = followed->model;
	add_new_entries(followed);
	FOR_EACH (struct entry, entry, followed->entries) {
		struct process *process = entry->shown.process;
		count_collections(entry);
		forget_collections(process);
		entry->shown.figures.losses = process->missing_packets + !process->started;
		if (!entry->shown.figures.losses)
			entry->shown.figures.losses =
			        process->contradictions || process->unrecorded ||
			        model->discarded_events || !model_is_complete(model);
	}
}

/* The recording has one process, so each of the model's has ended when the next one begins. */
const GPtrArray *followed_update(struct followed *followed)
{
	GPtrArray *entries = followed->entries;
	while (entries->len && ((struct entry *)entries->pdata[0])->shown.has_ended)
		g_ptr_array_remove_index(entries, 0);
	FOR_EACH (struct entry, entry, entries) {
		entry->shown.has_ended = entry != entries->pdata[entries->len - 1];
		g_array_set_size(entry->shown.rows, 0);
		FOR_EACH (const struct part, part, entry->parts)
			g_array_append_val(entry->shown.rows, part->row);
	}
	return entries;
}
