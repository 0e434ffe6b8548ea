#include "summary_file.h"

#include "format/memory_sample.h"
#include "model/model.h"
#include "reader/compressed.h"
#include "reader/stored.h"

/* If fewer sites do not help within a few tries, it is the lines that are too many. */
enum { LEAST_BYTES_PER_SITE = 16, TRIES_WITH_LINES = 3 };

struct ranked_site {
	uint32_t id;
	double importance;
};

struct encoder {
	const struct counted_copy *copy;
	GByteArray *out;
	/* By a site's id, 1 + the id under which it is written; or 0 until that is decided. */
	GArray *stand_ins;
	GHashTable *stacks;      /* the ids of those that the chosen sites need */
	GHashTable *other_sites; /* maps a type and a line to the id of their ENTRY_OTHER_SITES */
	bool keeps_lines;
};

static uint64_t whole(double figure)
{
	return (uint64_t)llround(MAX(figure, 0));
}

/* Reads the next row of a moment. */
static bool next_row(const uint8_t **at, const uint8_t *end, uint64_t *site, struct amount *live)
{
	uint64_t objects, bytes;
	if (!wire_get(at, end, site) || !wire_get(at, end, &objects) || !wire_get(at, end, &bytes))
		return false;
	*live = (struct amount){(double)objects, (double)bytes};
	return true;
}

/* Choosing the sites. */

static int most_important_first(const void *left, const void *right)
{
	const struct ranked_site *a = left, *b = right;
	return (a->importance < b->importance) - (a->importance > b->importance);
}

static void add_live_shares(struct ranked_site *sites, const struct kept_moment *moment)
{
	size_t size;
	const uint8_t *start = g_bytes_get_data(moment->rows, &size);
	uint64_t site;
	struct amount live;
	double total = 1;
	for (const uint8_t *at = start; size && next_row(&at, start + size, &site, &live);)
		total += live.bytes;
	for (const uint8_t *at = start; size && next_row(&at, start + size, &site, &live);)
		sites[site].importance += live.bytes / total;
}

/* A site's importance is its share of the bytes allocated, plus its shares of the live bytes. */
static GArray *rank_sites(const struct counted_copy *copy)
{
	GArray *ranked = g_array_new(FALSE, TRUE, sizeof(struct ranked_site));
	double total = 1;
	FOR_EACH_ITEM (const struct live_group, group, copy->groups) {
		g_array_set_size(ranked, MAX(ranked->len, group->site + 1));
		total += group->bytes;
	}
	struct ranked_site *sites = (void *)ranked->data;
	for (unsigned i = 0; i < ranked->len; i++)
		sites[i].id = i;
	FOR_EACH_ITEM (const struct live_group, group, copy->groups)
		sites[group->site].importance += (group->bytes + 1) / total;
	FOR_EACH_ITEM (const struct kept_moment, moment, copy->moments)
		add_live_shares(sites, moment);
	g_array_sort(ranked, most_important_first);
	return ranked;
}

static uint32_t *stand_in(const struct encoder *encoder, uint64_t site)
{
	return site < encoder->stand_ins->len ? &g_array_index(encoder->stand_ins, uint32_t, site)
	                                      : NULL;
}

/* A site that is younger than the copy of the counts is not chosen. */
static bool is_chosen(const struct encoder *encoder, uint64_t site)
{
	return stand_in(encoder, site) && *stand_in(encoder, site) == site + 1;
}

/* Only an instrumented site has a line without its stack. */
static uint32_t other_sites_of(struct encoder *encoder, const struct site_record *site)
{
	const bool has_line = encoder->keeps_lines && !site->caller && *site->file;
	g_autofree char *place = has_line ? g_strdup_printf("%s:%" G_GUINT64_FORMAT, site->file,
	                                                    site->line)
	                                  : NULL,
	                *key = g_strconcat(site->type, "\n", place, NULL);
	uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(encoder->other_sites, key));
	if (id)
		return id;
	id = SUMMARY_FIRST_OTHER_SITE + g_hash_table_size(encoder->other_sites);
	g_hash_table_insert(encoder->other_sites, g_steal_pointer(&key), GUINT_TO_POINTER(id));
	stored_put(encoder->out, &(struct stored){.name = ENTRY_OTHER_SITES,
	                                          {id},
	                                          {site->type, site->host, site->type_source, place,
	                                           has_line ? site->function : NULL,
	                                           has_line ? site->source : NULL}});
	return id;
}

static uint32_t written_id(struct encoder *encoder, uint64_t site)
{
	const uint32_t *id = stand_in(encoder, site);
	return id && *id ? *id - 1
	                 : other_sites_of(encoder, &(struct site_record){.type = "", .file = ""});
}

static void plan_site(const struct record *record, void *data)
{
	struct encoder *encoder = data;
	const struct site_record *site = &record->site;
	if (record->kind != RECORD_SITE || !stand_in(encoder, site->site_id))
		return;
	if (is_chosen(encoder, site->site_id))
		g_hash_table_add(encoder->stacks, GSIZE_TO_POINTER(site->stack_id));
	else
		*stand_in(encoder, site->site_id) = other_sites_of(encoder, site) + 1;
}

/* Writing the entries. */

static void put_name(const struct record *record, void *data)
{
	const struct encoder *encoder = data;
	if (record->kind == RECORD_SITE     ? is_chosen(encoder, record->site.site_id)
	    : record->kind == RECORD_HEADER ? is_chosen(encoder, record->header.site_id)
	    : record->kind == RECORD_STACK
	            ? g_hash_table_contains(encoder->stacks,
	                                    GSIZE_TO_POINTER(record->stack.stack_id))
	            : true)
		stored_put_record(encoder->out, record);
}

/* Returns the sum of the groups that are written under one site and tag. */
static struct live_group *sum_for(GArray *sums, GHashTable *indexes, uint32_t site, uint16_t tag)
{
	void *key = GSIZE_TO_POINTER((size_t)tag << 32 | site);
	unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, key));
	if (!number) {
		number = g_array_append_vals(sums, &(struct live_group){site, .tag = tag}, 1)->len;
		g_hash_table_insert(indexes, key, GUINT_TO_POINTER(number));
	}
	return &g_array_index(sums, struct live_group, number - 1);
}

static void put_moment(struct encoder *encoder, const struct kept_moment *moment)
{
	g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(struct live_group));
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	g_autoptr(GByteArray) rows = g_byte_array_new();
	size_t size;
	const uint8_t *start = g_bytes_get_data(moment->rows, &size);
	uint64_t site;
	struct amount live;
	for (const uint8_t *at = start; size && next_row(&at, start + size, &site, &live);) {
		struct amount *sum = &sum_for(sums, indexes, written_id(encoder, site), 0)->live;
		*sum = (struct amount){sum->objects + live.objects, sum->bytes + live.bytes};
	}
	FOR_EACH_ITEM (const struct live_group, sum, sums)
		moments_put_row(rows, sum);
	struct stored entry =
	        stored_of_numbers(ENTRY_MOMENT, &moment->figures, sizeof moment->figures);
	entry.bytes = rows->data;
	entry.length = rows->len;
	stored_put(encoder->out, &entry);
}

static void add_group(struct live_group *sum, const struct live_group *group)
{
	sum->span = birth_span_join(sum->span, group->span);
	sum->born += group->born;
	sum->bytes += group->bytes;
	sum->died += group->died;
	sum->freed += group->freed;
	sum->present_bytes += group->present_bytes;
	sum->peak_bytes += group->peak_bytes;
	sum->large_blocks += group->large_blocks;
	sum->large_bytes += group->large_bytes;
	sum->largest = MAX(sum->largest, group->largest);
}

static struct summary_totals totals_of(const struct live_group *group)
{
	/* Rounding must not make an object of nothing, nor lose one that is alive. */
	const uint64_t died = whole(group->died), freed = whole(group->freed),
	               alive = whole(group->born - group->died - group->freed);
	return (struct summary_totals){group->site,
	                               died + freed + alive,
	                               whole(group->bytes),
	                               died,
	                               freed,
	                               alive ? whole(group->present_bytes) : 0,
	                               whole(group->peak_bytes),
	                               whole(group->large_blocks),
	                               whole(group->large_bytes),
	                               group->largest,
	                               whole(group->span.first_work),
	                               whole(group->span.last_work),
	                               whole(group->span.longest_gap),
	                               group->span.last_time};
}

static void put_totals(struct encoder *encoder)
{
	g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(struct live_group));
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	FOR_EACH_ITEM (const struct live_group, group, encoder->copy->groups)
		if (group->born > 0)
			add_group(sum_for(sums, indexes, written_id(encoder, group->site),
			                  group->tag),
			          group);
	FOR_EACH_ITEM (const struct live_group, sum, sums) {
		const struct summary_totals totals = totals_of(sum);
		struct stored entry = stored_of_numbers(ENTRY_TOTALS, &totals, sizeof totals);
		entry.texts[0] = encoder->copy->tags->pdata[sum->tag];
		stored_put(encoder->out, &entry);
	}
}

static GBytes *encode(const struct counted_copy *copy, struct record_log *names,
                      const GArray *ranked, uint64_t most_sites, bool keeps_lines)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	g_autoptr(GArray) stand_ins =
	        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), ranked->len);
	g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) others = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct encoder encoder = {copy, out, stand_ins, stacks, others, keeps_lines};
	for (unsigned i = 0; i < MIN(ranked->len, most_sites); i++) {
		const uint32_t id = g_array_index(ranked, struct ranked_site, i).id;
		*stand_in(&encoder, id) = id + 1;
	}
	const struct stored head = stored_of_numbers(ENTRY_HEAD, &copy->head, sizeof copy->head);
	stored_put(out, &head);
	record_log_read(names, 0, plan_site, &encoder);
	record_log_read(names, 0, put_name, &encoder);
	FOR_EACH_ITEM (const struct kept_moment, moment, copy->moments)
		put_moment(&encoder, moment);
	put_totals(&encoder);
	FOR_EACH_ITEM (const struct memory_sample, sample, copy->memory) {
		const struct record record = memory_sample_record(sample);
		stored_put_record(out, &record);
	}
	return compressed_new(out);
}

GBytes *summary_file_new(const struct counted_copy *copy, struct record_log *names, uint64_t room,
                         uint64_t *most_sites)
{
	g_autoptr(GArray) ranked = rank_sites(copy);
	const uint64_t first_guess = *most_sites ? *most_sites : room / LEAST_BYTES_PER_SITE;
	uint64_t sites = first_guess;
	for (int tries = 0;; tries++) {
		const bool keeps_lines = tries < TRIES_WITH_LINES;
		g_autoptr(GBytes) bytes = encode(copy, names, ranked, sites, keeps_lines);
		const double fullness = (double)g_bytes_get_size(bytes) / (double)room;
		if (fullness <= 1 || (!sites && !keeps_lines)) {
			*most_sites = sites >= ranked->len ? 0
			              : fullness < 0.4     ? 2 * sites + 1
			                                   : sites;
			return g_steal_pointer(&bytes);
		}
		sites = tries + 1 == TRIES_WITH_LINES
		                ? first_guess
		                : (uint64_t)((double)MIN(sites, ranked->len) * 0.7 / fullness);
	}
}
