#include "history.h"

#include "model/population.h"
#include "model/summaries.h"

#include <math.h>

/* The time of a packed birth is no more precise than this. */
enum { FIRST_WIDTH_NS = 1000 * 1000 };

/* The first facts are the values of enum outcome. */
enum fact { FACT_BYTES = FATE_RESIZED, FACT_LIVE };

/*
 * FACT_LIVE has an entry only in a bin where the live bytes change. In another bin with a
 * collection, both figures are the `bytes` of the latest such entry.
 */
struct entry {
	uint8_t bin, fact, bucket;
	union {
		double count;
		double most_bytes; /* of FACT_LIVE: after the bin's highest collection */
	};
	double bytes; /* of FACT_LIVE: after the bin's last collection */
};

/*
 * A site's `observed` is the index of its record, plus one. There may be millions. The history owns
 * them, because a refused trace frees its sites first.
 */
struct record {
	struct site *site;
	struct entry *entries; /* sorted by key_of() */
	double live;           /* as last seen */
	uint16_t count;
	int16_t live_bin; /* of the latest entry of FACT_LIVE, or -1 */
};

/* The most live bytes that a collection in each bin left. */
struct peaks {
	bool is_set[HISTORY_BINS];
	double bytes[HISTORY_BINS];
};

static unsigned key_of(const struct entry *entry)
{
	return (unsigned)(entry->bin << 16 | entry->fact << 8 | entry->bucket);
}

/* Returns null for a site without objects. */
static struct record *record_of(const struct history *history, const struct site *site)
{
	const size_t number = GPOINTER_TO_SIZE(site->observed);
	return number ? &g_array_index(history->records, struct record, number - 1) : NULL;
}

/* Returns the entry with this key, which is created if it is missing. */
static struct entry *entry_for(struct record *record, struct entry key)
{
	struct entry *all = record->entries;
	unsigned low = 0, high = record->count;
	if (high && key_of(&all[high - 1]) <= key_of(&key)) /* time mostly goes forwards */
		low = high - 1;
	while (low < high) {
		const unsigned middle = (low + high) / 2;
		if (key_of(&all[middle]) < key_of(&key))
			low = middle + 1;
		else
			high = middle;
	}
	if (low < record->count && key_of(&all[low]) == key_of(&key))
		return &all[low];
	if (!(record->count & (record->count - 1))) /* the room is a power of two */
		all = record->entries = g_renew(struct entry, all, MAX(2U * record->count, 1));
	memmove(all + low + 1, all + low, (record->count++ - low) * sizeof *all);
	all[low] = (struct entry){key.bin, key.fact, key.bucket, {0}, 0};
	return &all[low];
}

static void add(struct record *record, struct entry entry)
{
	struct entry *sum = entry_for(record, entry);
	sum->count += entry.count;
	sum->bytes += entry.bytes;
}

/*
 * Notes the live bytes after a collection, which is the latest so far. `most` is null unless that
 * collection is also the highest in its bin.
 */
static void set_live(struct record *record, uint8_t bin, double bytes, const double *most)
{
	const bool has_entry = record->live_bin == bin;
	if (!islessgreater(bytes, record->live) &&
	    !(most && (has_entry || islessgreater(*most, bytes))))
		return;
	struct entry *entry = entry_for(record, (struct entry){.bin = bin, .fact = FACT_LIVE});
	entry->most_bytes = most ? *most : has_entry ? entry->most_bytes : record->live;
	entry->bytes = record->live = bytes;
	record->live_bin = bin;
}

/* When two bins merge, the one with the higher collection gives the figure `most_bytes`. */
static void widen_live(struct record *record, const struct peaks *peaks, const struct entry *entry)
{
	const unsigned even = entry->bin & ~1U, odd = even + 1;
	const bool is_odd_higher = peaks->is_set[odd] &&
	                           (!peaks->is_set[even] || peaks->bytes[odd] > peaks->bytes[even]);
	const double *most = (entry->bin == odd) == is_odd_higher ? &entry->most_bytes
	                     : is_odd_higher                      ? &entry->bytes
	                                                          : NULL;
	set_live(record, entry->bin / 2, entry->bytes, most);
}

static void widen_record(struct record *record, const struct peaks *peaks)
{
	const struct record narrow = *record;
	*record = (struct record){narrow.site, .live_bin = -1};
	for (unsigned i = 0; i < narrow.count; i++) {
		struct entry entry = narrow.entries[i];
		entry.bin /= 2;
		if (entry.fact == FACT_LIVE)
			widen_live(record, peaks, &narrow.entries[i]);
		else
			add(record, entry);
	}
	g_free(narrow.entries);
}

static void widen_peaks(G_GNUC_UNUSED void *process, void *data, G_GNUC_UNUSED void *unused)
{
	struct peaks *peaks = data, wide = {0};
	for (unsigned bin = 0; bin < HISTORY_BINS; bin++) {
		wide.is_set[bin / 2] |= peaks->is_set[bin];
		wide.bytes[bin / 2] = MAX(wide.bytes[bin / 2], peaks->bytes[bin]);
	}
	*peaks = wide;
}

static uint64_t bin_at(const struct history *history, uint64_t time)
{
	return (time - MIN(time, history->start)) / history->width;
}

static uint8_t make_bin(struct history *history, uint64_t time)
{
	history->end = MAX(history->end, time);
	for (; bin_at(history, time) >= HISTORY_BINS; history->width *= 2) {
		FOR_EACH_ITEM (struct record, record, history->records)
			widen_record(record,
			             g_hash_table_lookup(history->peaks, record->site->process));
		g_hash_table_foreach(history->peaks, widen_peaks, NULL);
	}
	return (uint8_t)bin_at(history, time);
}

/* The first process in the model is the first in time. */
static void begin(struct history *history, const struct model *model)
{
	history->start = process_start_time(model->processes->pdata[0]);
}

static void book(struct history *history, struct site *site, uint64_t birth, struct entry entry)
{
	if (!site->observed) {
		begin(history, site->process->model);
		g_array_append_vals(history->records, &(struct record){site, .live_bin = -1}, 1);
		site->observed = GSIZE_TO_POINTER(history->records->len);
	}
	entry.bin = make_bin(history, birth);
	add(record_of(history, site), entry);
}

static void born(void *history, const struct births *births, double weight)
{
	book(history, births->site, births->time,
	     (struct entry){.fact = FACT_BYTES,
	                    .bytes = (double)births->count * weight * (double)births->size});
}

static void met(void *history, const struct fate *fate)
{
	book(history, fate->site, fate->birth,
	     (struct entry){.fact = (uint8_t)fate->outcome,
	                    .bucket =
	                            (uint8_t)time_bucket(fate->time - MIN(fate->time, fate->birth)),
	                    .count = fate->count,
	                    .bytes = MAX(fate->bytes, 0)});
}

/* To save time, the sites are visited only for a bin's highest and last collections. */
static void settled(void *data, const struct process *process, uint64_t next)
{
	struct history *history = data;
	const struct collection *collection =
	        process_collection(process, process->collections->len);
	begin(history, process->model);
	const uint8_t bin = make_bin(history, collection->time);
	struct peaks *peaks = g_hash_table_lookup(history->peaks, process);
	if (!peaks)
		g_hash_table_insert(history->peaks, (void *)process,
		                    peaks = g_new0(struct peaks, 1));
	const bool is_highest = !peaks->is_set[bin] || collection->live_bytes > peaks->bytes[bin];
	if (!is_highest && bin_at(history, next) == bin)
		return;
	peaks->is_set[bin] = true;
	peaks->bytes[bin] = MAX(peaks->bytes[bin], collection->live_bytes);
	FOR_EACH (struct site, site, process->sites) {
		struct record *record = record_of(history, site);
		if (!record)
			continue;
		const double left = trend_left(site), bytes = MAX(left, 0);
		set_live(record, bin, bytes, is_highest ? &bytes : NULL);
	}
}

struct history *history_new(struct object_observer *observer)
{
	struct history *history = g_new(struct history, 1);
	*history = (struct history){.width = FIRST_WIDTH_NS,
	                            .records = g_array_new(FALSE, FALSE, sizeof(struct record)),
	                            .peaks = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
	*observer = (struct object_observer){born, met, settled, .data = history};
	return history;
}

void history_free(struct history *history)
{
	FOR_EACH_ITEM (const struct record, record, history->records)
		g_free(record->entries);
	g_array_unref(history->records);
	g_hash_table_unref(history->peaks);
	g_free(history);
}

unsigned history_close(struct history *history, const struct model *model)
{
	begin(history, model);
	FOR_EACH (struct process, process, model->processes)
		make_bin(history, process->last_time);
	return (unsigned)bin_at(history, history->end) + 1;
}

static void add_entry(struct generation *generation, const struct entry *entry)
{
	static const enum measure counted[] = {[FATE_DIED] = MEASURE_DIED,
	                                       [FATE_FREED] = MEASURE_FREED,
	                                       [FATE_ALIVE] = MEASURE_ALIVE};
	if (entry->fact == FACT_BYTES)
		generation->measures[MEASURE_BYTES] += entry->bytes;
	if (entry->fact >= FACT_BYTES)
		return;
	const bool is_alive = entry->fact == FATE_ALIVE;
	generation->measures[MEASURE_BORN] += entry->count;
	generation->measures[counted[entry->fact]] += entry->count;
	generation->measures[MEASURE_ALIVE_BYTES] += is_alive ? entry->bytes : 0;
	(is_alive ? generation->ages : generation->lifetimes)[entry->bucket] += entry->count;
}

void history_add_generations(const struct history *history, const GPtrArray *sites,
                             struct generation *generations)
{
	FOR_EACH (struct site, site, sites) {
		const struct record *record = record_of(history, site);
		for (unsigned i = 0; record && i < record->count; i++)
			add_entry(&generations[record->entries[i].bin], &record->entries[i]);
	}
}

static void spell_out_live(const struct record *record, double *most, double *last)
{
	const struct entry *entry = record->entries, *end = entry + record->count;
	for (unsigned bin = 0; bin < HISTORY_BINS; bin++) {
		most[bin] = last[bin] = bin ? last[bin - 1] : 0;
		for (; entry < end && entry->bin == bin; entry++)
			if (entry->fact == FACT_LIVE) {
				most[bin] = entry->most_bytes;
				last[bin] = entry->bytes;
			}
	}
}

static void add_live_of_site(const struct history *history, const struct site *site, double *live)
{
	const struct record *record = record_of(history, site);
	if (!record || record->live_bin < 0)
		return;
	const struct peaks *peaks = g_hash_table_lookup(history->peaks, site->process);
	double most[HISTORY_BINS], last[HISTORY_BINS], carried = 0;
	spell_out_live(record, most, last);
	const uint64_t end = MIN(bin_at(history, site->process->last_time) + 1, HISTORY_BINS);
	/* Between two collections, no more is drawn as live than the later one found. */
	double next[HISTORY_BINS + 1] = {[HISTORY_BINS] = G_MAXDOUBLE};
	for (unsigned bin = HISTORY_BINS; peaks && bin-- > 0;)
		next[bin] = peaks->is_set[bin] ? most[bin] : next[bin + 1];
	/* Objects that the program frees itself are never garbage. */
	const bool is_freed = site->figures->tally.freed > site->figures->tally.died;
	for (unsigned bin = 0; peaks && bin < end; bin++) {
		live[bin] += peaks->is_set[bin] ? most[bin]
		             : is_freed         ? carried
		                                : MIN(carried, next[bin]);
		carried = peaks->is_set[bin] ? last[bin] : carried;
	}
}

static void add_summarised_live(const struct history *history, const struct site *site,
                                double *live)
{
	const uint64_t end = MIN(bin_at(history, site->process->last_time) + 1, HISTORY_BINS);
	for (unsigned bin = 0; bin < end; bin++)
		live[bin] +=
		        summaries_site_bytes_by(site, history->start + (bin + 1) * history->width);
}

void history_add_live(const struct history *history, const GPtrArray *sites, double *live)
{
	FOR_EACH (struct site, site, sites)
		(site->process->summaries ? add_summarised_live : add_live_of_site)(history, site,
		                                                                    live);
}
