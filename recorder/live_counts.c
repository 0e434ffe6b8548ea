#include "live_counts.h"

#include "format/unpacker.h"

#include <math.h>

#define OTHER_TAGS "(other tags)"

/* The ring may hold any numbers, so these limit what one record can make us allocate. */
enum { MOST_SKIPPED_SITES = 1 << 20, MOST_GROUPS = MAX_SITES - 1 };

struct live_site {
	uint64_t usual_size;
	uint32_t untagged; /* 1 + the index of the site's group without a tag, or 0 */
};

void live_counts_start(struct live_counts *counts, uint64_t identity)
{
	*counts =
	        (struct live_counts){.groups = g_array_new(FALSE, FALSE, sizeof(struct live_group)),
	                             .tags = g_ptr_array_new_with_free_func(g_free),
	                             .head.process = identity,
	                             .sites = g_array_new(FALSE, TRUE, sizeof(struct live_site)),
	                             .tag_numbers = g_hash_table_new(g_str_hash, g_str_equal),
	                             .tagged_groups = g_hash_table_new(NULL, NULL)};
	g_ptr_array_add(counts->tags, g_strdup(""));
	g_array_set_size(counts->sites, 1);
	for (size_t i = 0; i < LIVE_LISTS; i++)
		counts->lists[i] = g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

void live_counts_clear(struct live_counts *counts)
{
	live_objects_clear(&counts->objects);
	g_array_unref(counts->groups);
	g_ptr_array_unref(counts->tags);
	g_array_unref(counts->sites);
	g_hash_table_unref(counts->tag_numbers);
	g_hash_table_unref(counts->tagged_groups);
	for (size_t i = 0; i < LIVE_LISTS; i++)
		g_array_unref(counts->lists[i]);
}

/* Groups, and the lists of them. */

static struct live_group *group_at(const struct live_counts *counts, uint32_t index)
{
	return &g_array_index(counts->groups, struct live_group, index);
}

static struct live_group *group_of_word(const struct live_counts *counts, uint64_t word)
{
	return group_at(counts, detail_site(word) - 1);
}

static inline void enlist(struct live_counts *counts, struct live_group *group, enum live_list list)
{
	if (G_LIKELY(group->lists & 1 << list))
		return;
	const uint32_t index = (uint32_t)(group - group_at(counts, 0));
	group->lists |= (uint8_t)(1 << list);
	g_array_append_val(counts->lists[list], index);
}

/* Takes a group out of the list, or returns null if the list is empty. */
static struct live_group *take_listed(struct live_counts *counts, enum live_list list)
{
	GArray *indexes = counts->lists[list];
	if (!indexes->len)
		return NULL;
	struct live_group *group =
	        group_at(counts, g_array_index(indexes, uint32_t, indexes->len - 1));
	g_array_set_size(indexes, indexes->len - 1);
	group->lists &= (uint8_t) ~(1 << list);
	return group;
}

static uint16_t tag_number(struct live_counts *counts, const char *name)
{
	if (!name || !*name)
		return 0;
	unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(counts->tag_numbers, name));
	if (number || counts->tags->len > LIVE_MOST_TAGS + 1)
		return number ? (uint16_t)number : LIVE_MOST_TAGS + 1;
	number = counts->tags->len;
	g_ptr_array_add(counts->tags, g_strdup(number > LIVE_MOST_TAGS ? OTHER_TAGS : name));
	g_hash_table_insert(counts->tag_numbers, counts->tags->pdata[number],
	                    GUINT_TO_POINTER(number));
	return (uint16_t)number;
}

/* Returns 1 + the index of a new group. If there are too many, the last one has to serve. */
static uint32_t add_group(struct live_counts *counts, const struct live_site *site, uint16_t tag)
{
	const struct live_group group = {
	        .site = (uint32_t)(site - &g_array_index(counts->sites, struct live_site, 0)),
	        .tag = tag};
	if (counts->groups->len < MOST_GROUPS)
		g_array_append_val(counts->groups, group);
	else
		counts->figures.losses++;
	return counts->groups->len;
}

static uint32_t group_number(struct live_counts *counts, struct live_site *site, uint16_t tag)
{
	if (!site->untagged)
		site->untagged = add_group(counts, site, 0);
	if (!tag)
		return site->untagged;
	void *key = GSIZE_TO_POINTER((size_t)tag << 32 | site->untagged);
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(counts->tagged_groups, key));
	if (!number)
		g_hash_table_insert(counts->tagged_groups, key,
		                    GUINT_TO_POINTER(number = add_group(counts, site, tag)));
	return number;
}

/* Births, deaths and resizes. */

/* Returns how many objects a sampled one stands for, as the reader's model does. */
static double weight_of(const struct live_counts *counts, uint64_t size)
{
	return counts->sample ? -1 / expm1(-(double)MAX(size, 1) / (double)counts->sample) : 1;
}

static void change_bytes(struct live_counts *counts, struct live_group *group, double bytes)
{
	group->present_bytes += bytes;
	counts->present_bytes += bytes;
	counts->most_bytes = MAX(counts->most_bytes, counts->present_bytes);
	enlist(counts, group, LIST_SINCE_COLLECTION);
}

struct arrival {
	struct live_counts *counts;
	uint64_t time;
	uint16_t tag;
	uint64_t *words, *end; /* of the objects that are still to come */
};

static struct unpacked_birth find_site(void *data, uint64_t id)
{
	const GArray *sites = ((struct arrival *)data)->counts->sites;
	struct live_site *site = &g_array_index(sites, struct live_site, id < sites->len ? id : 0);
	return (struct unpacked_birth){site, site->usual_size};
}

static void note_span(struct birth_span *span, double work_before, double work, uint64_t time)
{
	if (span->last_work > 0)
		span->longest_gap = MAX(span->longest_gap, work_before - span->last_work);
	else
		span->first_work = work_before;
	span->last_work = work;
	span->last_time = time;
}

static void count_births(void *data, G_GNUC_UNUSED uint64_t first_id, uint64_t count,
                         struct unpacked_birth birth)
{
	struct arrival *arrival = data;
	struct live_counts *counts = arrival->counts;
	const uint64_t size = detail_size(birth.size),
	               word = detail_make(group_number(counts, birth.site, arrival->tag), size);
	for (uint64_t i = 0; i < count && arrival->words < arrival->end; i++)
		*arrival->words++ = word;
	struct live_group *group = group_of_word(counts, word);
	const double objects = (double)count * weight_of(counts, size),
	             bytes = objects * (double)size;
	group->born += objects;
	group->bytes += bytes;
	change_bytes(counts, group, bytes);
	note_span(&group->span, counts->work, counts->work + bytes, arrival->time);
	counts->work += bytes;
	if (size < LARGE_BLOCK)
		return;
	group->large_blocks += objects;
	group->large_bytes += bytes;
	group->largest = MAX(group->largest, size);
}

static const struct unpack_handlers handlers = {.site = find_site, .born = count_births};

static bool read_birth_or_copy(struct unpacker *in)
{
	uint64_t head, count, distance;
	if (!unpacker_get(in, &head))
		return false;
	const enum wire_tag tag = head % (1 << WIRE_TAG_BITS);
	if (tag != WIRE_CONTROL)
		return unpacker_birth(in, &handlers, head >> WIRE_TAG_BITS,
		                      tag == WIRE_BIRTH_SIZED);
	return unpacker_get(in, &count) && unpacker_get(in, &distance) &&
	       unpacker_copy(in, &handlers, count, distance);
}

/* The slot's reader has checked that the bytes hold only births, and as many as the record says. */
static void take_births(struct live_counts *counts, const struct record *record, uint64_t time)
{
	const struct births_record *births = &record->births;
	if (!births->count)
		return;
	if (births->first_id < live_objects_next_id(&counts->objects) ||
	    births->first_id > INT64_MAX) {
		counts->figures.losses++;
		return;
	}
	uint64_t *words = live_objects_add(&counts->objects, births->first_id, births->count);
	struct arrival arrival = {counts, time, tag_number(counts, births->tag), words,
	                          words + births->count};
	struct unpacked_birth earlier[WIRE_COPY_MAX];
	struct unpacker in = {&arrival, record->bytes,
	                      (const uint8_t *)record->bytes + record->length, .has_thread = true,
	                      .earlier = earlier};
	while (in.at < in.end && read_birth_or_copy(&in))
		continue;
	unpacker_end_run(&in, &handlers);
	counts->figures.losses += arrival.words < arrival.end;
	counts->objects.young.gone += (size_t)(arrival.end - arrival.words);
	while (arrival.words < arrival.end)
		*arrival.words++ = 0;
	counts->head.next_id = births->first_id + births->count;
}

static void count_deaths(void *data, uint64_t word, uint64_t count)
{
	struct live_counts *counts = data;
	struct live_group *group = group_of_word(counts, word);
	const double objects = (double)count * weight_of(counts, detail_size(word)),
	             bytes = objects * (double)detail_size(word);
	group->died += objects;
	group->present_bytes -= bytes;
	counts->present_bytes -= bytes;
	group->left.objects -= objects;
	group->left.bytes -= bytes;
	enlist(counts, group, LIST_UNSETTLED);
}

static void count_frees(void *data, uint64_t word, uint64_t count)
{
	struct live_counts *counts = data;
	struct live_group *group = group_of_word(counts, word);
	const double objects = (double)count * weight_of(counts, detail_size(word));
	group->freed += objects;
	change_bytes(counts, group, -objects * (double)detail_size(word));
}

static void take_runs(struct live_counts *counts, const struct record *record,
                      live_objects_taker *count)
{
	const uint64_t *words = record->bytes;
	for (size_t i = 0; i + 1 < record->length / sizeof *words; i += 2)
		live_objects_remove(&counts->objects, words[i], words[i + 1], count, counts);
}

/* Only an object's present size is kept. So a sampled object takes the weight of that size. */
static void take_resize(struct live_counts *counts, const struct resized_record *resized)
{
	uint64_t *word = live_objects_find(&counts->objects, resized->id);
	if (!word)
		return;
	struct live_group *group = group_of_word(counts, *word);
	const uint64_t before = detail_size(*word), after = detail_size(resized->size);
	const double change = weight_of(counts, after) * (double)after -
	                      weight_of(counts, before) * (double)before;
	*word = detail_make(detail_site(*word), after);
	group->born += weight_of(counts, after) - weight_of(counts, before);
	group->bytes += MAX(change, 0);
	change_bytes(counts, group, change);
}

/* Collections. */

static void count_pause(struct live_counts *counts, uint64_t length)
{
	unsigned bucket = 0;
	while (length > live_pause_limit(bucket))
		bucket++;
	counts->figures.pauses[bucket]++;
	counts->head.pause_ns = counts->figures.pause_ns += length;
	counts->head.longest_pause = MAX(counts->head.longest_pause, length);
}

static void take_collection(struct live_counts *counts, const struct collection_record *collection)
{
	struct live_figures *figures = &counts->figures;
	const bool has_stops = collection->last_stop_ns;
	if (!collection->census) {
		counts->head.collections = ++figures->collections;
		counts->head.collector_ns = figures->collector_ns += collection->duration_ns;
		count_pause(counts, has_stops ? collection->last_pause_ns : collection->pause_ns);
	}
	counts->head.largest_heap = MAX(counts->head.largest_heap, collection->heap_size);
	counts->head.most_bytes = MAX(counts->head.most_bytes, (uint64_t)counts->most_bytes);
	counts->latest = (struct summary_moment){
	        .number = collection->number,
	        .time = has_stops ? collection->last_stop_ns : collection->start_ns,
	        .next_id = counts->head.next_id,
	        .work = (uint64_t)counts->work,
	        .most_bytes = (uint64_t)counts->most_bytes,
	        .heap_size = figures->heap_size = collection->heap_size,
	        .free_bytes = figures->free_bytes = collection->free_bytes,
	        .collector_ns = figures->collector_ns};
	counts->latest_is_partial = collection->partial;
	for (struct live_group *group; (group = take_listed(counts, LIST_SINCE_COLLECTION));) {
		group->left = (struct amount){group->born - group->died - group->freed,
		                              group->present_bytes};
		enlist(counts, group, LIST_UNSETTLED);
	}
}

static void note_peak(struct live_counts *counts)
{
	if (counts->latest_is_partial ||
	    (counts->head.peak_time && counts->live_bytes <= counts->peak_bytes))
		return;
	counts->peak_bytes = counts->live_bytes;
	counts->head.peak_time = counts->latest.time;
	for (struct live_group *group; (group = take_listed(counts, LIST_SINCE_PEAK));)
		group->peak_bytes = group->live.bytes;
}

bool live_counts_settle(struct live_counts *counts, const struct record *record)
{
	if ((record->kind != RECORD_SWEEP_END && record->kind != RECORD_COLLECTION &&
	     record->kind != RECORD_PROCESS_END) ||
	    counts->settled.number == counts->latest.number)
		return false;
	for (struct live_group *group; (group = take_listed(counts, LIST_UNSETTLED));) {
		/* Sampled weights do not cancel exactly. */
		const struct amount live =
		        group->left.objects < 0.5 ? (struct amount){0} : group->left;
		counts->live_bytes += live.bytes - group->live.bytes;
		group->live = live;
		enlist(counts, group, LIST_SINCE_PEAK);
	}
	counts->settled = counts->latest;
	counts->figures.has_live = true;
	counts->most_bytes = MAX(counts->present_bytes, 0);
	note_peak(counts);
	live_objects_tidy(&counts->objects);
	return true;
}

/* The other records. */

static void take_start(struct live_counts *counts, const struct process_start_record *start,
                       uint64_t time)
{
	counts->pid = (int32_t)start->pid;
	counts->sample = start->sample;
	counts->head.start_time = time;
	counts->head.written_time = (uint64_t)g_get_monotonic_time() * 1000;
	counts->head.first_id = counts->head.next_id = start->first_id;
}

static void take_site(struct live_counts *counts, const struct site_record *site)
{
	if (site->site_id >= MIN(counts->sites->len + MOST_SKIPPED_SITES, MAX_SITES))
		return;
	g_array_set_size(counts->sites, MAX(counts->sites->len, (unsigned)site->site_id + 1));
	g_array_index(counts->sites, struct live_site, site->site_id).usual_size = site->usual_size;
}

/* Between samples that have parts come others that have only the total. */
static void take_memory(struct memory_sample *latest, const struct memory_sample *sample)
{
	static const uint64_t most_age_ns = UINT64_C(60) * 1000 * 1000 * 1000;
	if (!(sample->flags & MEMORY_UNDIVIDED) || latest->flags & MEMORY_UNDIVIDED ||
	    !latest->time || sample->time > latest->time + most_age_ns)
		*latest = *sample;
}

void live_counts_take(struct live_counts *counts, const struct record *record, uint64_t time)
{
	counts->head.time = MAX(counts->head.time, time);
	switch (record->kind) {
	case RECORD_BIRTHS:
		take_births(counts, record, time);
		break;
	case RECORD_DIED:
		take_runs(counts, record, count_deaths);
		break;
	case RECORD_FREED:
		take_runs(counts, record, count_frees);
		break;
	case RECORD_RESIZED:
		take_resize(counts, &record->resized);
		break;
	case RECORD_COLLECTION:
		take_collection(counts, &record->collection);
		break;
	case RECORD_COLLECTOR:
		counts->latest.unmapped_bytes = counts->figures.unmapped_bytes =
		        record->collector.unmapped_bytes;
		break;
	case RECORD_MEMORY:
		take_memory(&counts->figures.memory, &MEMORY_SAMPLE_OF(&record->memory));
		break;
	case RECORD_PAUSE:
		count_pause(counts, record->pause.pause_ns);
		break;
	case RECORD_SITE:
		take_site(counts, &record->site);
		break;
	case RECORD_PROCESS_START:
		take_start(counts, &record->process_start, time);
		break;
	case RECORD_PROCESS_END:
		counts->head.has_end = true;
		counts->head.end_flags = record->process_end.flags;
		counts->figures.losses += record->process_end.lost && !counts->figures.losses;
		break;
	default:
		break;
	}
}

void live_counts_close(struct live_counts *counts)
{
	counts->head.is_final = true;
	live_objects_clear(&counts->objects);
}
