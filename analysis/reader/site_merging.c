#include "site_merging.h"

#include "failure.h"
#include "model/places.h"
#include "model/tape.h"
#include "names/twins.h"

/* Births give their sizes relative to the usual one, so that must be the same too. */
struct merged {
	const struct twins *twins;
	uint64_t usual_size;
	bool is_scanned;
	struct site *site; /* is not compared */
};

static guint merged_hash(const void *data)
{
	const struct merged *merged = data;
	return g_direct_hash(merged->twins) * 1000003 + (guint)merged->usual_size;
}

static gboolean merged_equal(const void *left, const void *right)
{
	const struct merged *a = left, *b = right;
	return a->twins == b->twins && a->usual_size == b->usual_size &&
	       a->is_scanned == b->is_scanned;
}

/* Returns null if the site must stay apart. A summary may describe any site anew. */
static const struct twins *twins_to_merge(struct event_state *state, const struct site *site)
{
	const struct interests *interests = &state->model->interests;
	const bool is_sure = *site->description->place || site_has_places(site);
	if (!site->stack.is_known || site->process->summaries ||
	    !(interests->merging == MERGE_TWINS ||
	      (interests->merging == MERGE_SURE_TWINS && is_sure)))
		return NULL;
	if (!state->symbols)
		state->symbols = symbols_new(state->model, interests->unmangle);
	return twins_of(state->symbols, site);
}

void site_add_or_merge(struct event_state *state, struct site *wanted)
{
	struct process *process = wanted->process;
	const uint64_t id = wanted->id;
	wanted->type = wanted->description->noted_type;
	struct merged key = {twins_to_merge(state, wanted), wanted->usual_size, wanted->is_scanned,
	                     NULL};
	if (key.twins && !process->merged_sites)
		process->merged_sites =
		        g_hash_table_new_full(merged_hash, merged_equal, g_free, NULL);
	const struct merged *known =
	        key.twins ? g_hash_table_lookup(process->merged_sites, &key) : NULL;
	if (known) {
		id_map_set(&process->sites_by_id, id, GPOINTER_TO_SIZE(known->site));
		/* Other symbols may give other twins, for which a tape would be stale. */
		if (state->model->tape)
			tape_witness(state->model->tape, &known->site->id, sizeof id);
		return;
	}
	struct site *site = key.site = process_add_site(process, id);
	site->description = wanted->description;
	site->type = wanted->type;
	site->stack = wanted->stack;
	site->usual_size = wanted->usual_size;
	site->is_scanned = wanted->is_scanned;
	if (key.twins)
		g_hash_table_add(process->merged_sites, g_memdup2(&key, sizeof key));
}

bool site_may_get_header(struct event_state *state, const struct site *site)
{
	if (state->model->interests.merging != MERGE_TWINS || !site->process->merged_sites)
		return true;
	if (state->refusal)
		return false;
	state->has_merged_too_much = true;
	return fail(&state->refusal, "sites of different types were merged");
}
