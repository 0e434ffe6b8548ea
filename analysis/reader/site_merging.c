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

static void follow_outline(struct site *site, const struct site_outline *outline)
{
	site->description = outline->description;
	site->type = outline->description->noted_type;
	site->stack = outline->stack;
	site->usual_size = outline->usual_size;
	site->is_scanned = outline->is_scanned;
}

void site_add_or_merge(struct event_state *state, struct process *process, uint64_t id,
                       const struct site_outline *outline)
{
	struct site wanted = {.process = process};
	follow_outline(&wanted, outline);
	struct merged key = {twins_to_merge(state, &wanted), outline->usual_size,
	                     outline->is_scanned, NULL};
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
	follow_outline(key.site = process_add_site(process, id), outline);
	if (key.twins)
		g_hash_table_add(process->merged_sites, g_memdup2(&key, sizeof key));
}

bool site_may_get_header(struct event_state *state, const struct site *site)
{
	if (state->model->interests.merging != MERGE_TWINS || !site->process->merged_sites)
		return true;
	state->has_merged_too_much = !state->refusal;
	return !state->refusal && fail(&state->refusal, "sites of different types were merged");
}
