#include "history.h"

#include "model/population.h"
#include "model/summaries.h"

/* The time of a packed birth is no more precise than this. */
enum { FIRST_WIDTH_NS = 1000 * 1000 };

/* The first facts are the values of enum outcome. */
enum fact { FACT_BYTES = FATE_RESIZED, FACT_LIVE };

/* Each site has a sorted array of entries, with only those that it needs. */
struct entry {
	uint8_t bin, fact, bucket;
	union {
		double count;
		double most_bytes; /* of FACT_LIVE: after the bin's highest collection */
	};
	double bytes; /* of FACT_LIVE: after the bin's last collection */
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

/* Finds an entry. A missing entry is created if `is_needed`, and otherwise the result is null. */
static struct entry *entry_for(GArray *entries, struct entry key, bool is_needed)
{
	const struct entry *all = (const struct entry *)entries->data;
	unsigned low = 0, high = entries->len;
	if (high && key_of(&all[high - 1]) <= key_of(&key)) /* time mostly goes forwards */
		low = high - 1;
	while (low < high) {
		const unsigned middle = (low + high) / 2;
		if (key_of(&all[middle]) < key_of(&key))
			low = middle + 1;
		else
			high = middle;
	}
	if (low < entries->len && key_of(&all[low]) == key_of(&key))
		return &g_array_index(entries, struct entry, low);
	if (!is_needed)
		return NULL;
	g_array_insert_vals(entries, low, &(struct entry){key.bin, key.fact, key.bucket, {0}, 0},
	                    1);
	return &g_array_index(entries, struct entry, low);
}

static void add(GArray *entries, struct entry entry)
{
	struct entry *sum = entry_for(entries, entry, true);
	sum->count += entry.count;
	sum->bytes += entry.bytes;
}

static void set_live(struct site *site, uint8_t bin, bool is_highest)
{
	const double bytes = trend_left(site);
	if (bytes <= 0 && gauge_most_left(&site->figures->trend.live, site->process) <= 0)
		return;
	struct entry *entry =
	        entry_for(site->observed, (struct entry){.bin = bin, .fact = FACT_LIVE}, bytes > 0);
	if (entry)
		entry->bytes = MAX(bytes, 0);
	if (entry && is_highest)
		entry->most_bytes = entry->bytes;
}

/* When two bins merge, each of the live figures is kept from only one of them. */
static void drop_superseded(const struct peaks *peaks, struct entry *entry)
{
	const unsigned even = entry->bin & ~1U, odd = even + 1;
	if (!peaks->is_set[even] || !peaks->is_set[odd])
		return;
	if (entry->bin != (peaks->bytes[even] >= peaks->bytes[odd] ? even : odd))
		entry->most_bytes = 0;
	if (entry->bin != odd)
		entry->bytes = 0;
}

/* `narrow` is scratch space for entries. */
static void widen_site(struct site *site, const struct peaks *peaks, GArray *narrow)
{
	g_array_append_vals(g_array_set_size(narrow, 0), ((GArray *)site->observed)->data,
	                    ((GArray *)site->observed)->len);
	g_array_set_size(site->observed, 0);
	for (unsigned i = 0; i < narrow->len; i++) {
		struct entry entry = g_array_index(narrow, struct entry, i);
		if (entry.fact == FACT_LIVE)
			drop_superseded(peaks, &entry);
		entry.bin /= 2;
		add(site->observed, entry);
	}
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
		g_autoptr(GArray) narrow = g_array_new(FALSE, FALSE, sizeof(struct entry));
		FOR_EACH (struct site, site, history->sites)
			widen_site(site, g_hash_table_lookup(history->peaks, site->process),
			           narrow);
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
		site->observed = g_array_new(FALSE, FALSE, sizeof(struct entry));
		g_ptr_array_add(history->sites, site);
		g_ptr_array_add(history->entries, site->observed);
	}
	entry.bin = make_bin(history, birth);
	add(site->observed, entry);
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
	FOR_EACH (struct site, site, process->sites)
		if (site->observed)
			set_live(site, bin, is_highest);
}

struct history *history_new(struct object_observer *observer)
{
	struct history *history = g_new(struct history, 1);
	*history = (struct history){
	        .width = FIRST_WIDTH_NS,
	        .sites = g_ptr_array_new(),
	        .entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
	        .peaks = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
	*observer = (struct object_observer){born, met, settled, .data = history};
	return history;
}

void history_free(struct history *history)
{
	g_ptr_array_unref(history->entries);
	g_ptr_array_unref(history->sites);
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

void history_add_generations(const GPtrArray *sites, struct generation *generations)
{
	FOR_EACH (struct site, site, sites) {
		const GArray *entries = site->observed;
		for (unsigned i = 0; entries && i < entries->len; i++) {
			const struct entry *entry = &g_array_index(entries, struct entry, i);
			add_entry(&generations[entry->bin], entry);
		}
	}
}

static bool has_live_bytes(const GArray *entries)
{
	for (unsigned i = 0; entries && i < entries->len; i++)
		if (g_array_index(entries, struct entry, i).fact == FACT_LIVE)
			return true;
	return false;
}

static void add_live_of_site(const struct history *history, const struct site *site, double *live)
{
	const GArray *entries = site->observed;
	if (!has_live_bytes(entries))
		return;
	const struct peaks *peaks = g_hash_table_lookup(history->peaks, site->process);
	double most[HISTORY_BINS] = {0}, last[HISTORY_BINS] = {0}, carried = 0;
	for (unsigned i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);
		if (entry->fact == FACT_LIVE) {
			most[entry->bin] = entry->most_bytes;
			last[entry->bin] = entry->bytes;
		}
	}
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
