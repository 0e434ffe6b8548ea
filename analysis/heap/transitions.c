#include "transitions.h"

#include "landmarks.h"
#include "lazy_regex.h"
#include "names/lookup.h"

static guint state_hash(const void *data)
{
	const struct state *state = data;
	return g_direct_hash(state->step) * 31 + g_direct_hash(state->view.shape);
}

static gboolean state_equal(const void *left, const void *right)
{
	const struct state *a = left, *b = right;
	return a->step == b->step && a->view.shape == b->view.shape &&
	       a->view.is_array == b->view.is_array && a->view.is_guess == b->view.is_guess;
}

static guint arrival_hash(const void *data)
{
	const struct arrival *arrival = data;
	return (arrival->state * 31 + g_direct_hash(arrival->from)) * 31 +
	       g_direct_hash(arrival->field);
}

static gboolean arrival_equal(const void *left, const void *right)
{
	const struct arrival *a = left, *b = right;
	return a->state == b->state && a->from == b->from && a->field == b->field;
}

static const struct state *state_at(const struct transitions *known, uint32_t number)
{
	return known->states->pdata[number];
}

static uint32_t state_for(struct transitions *known, struct step *step, struct view view)
{
	struct state wanted = {step, view, known->states->len};
	struct state *state = g_hash_table_lookup(known->known_states, &wanted);
	if (!state) {
		g_ptr_array_add(known->states, state = g_memdup2(&wanted, sizeof wanted));
		g_hash_table_add(known->known_states, state);
	}
	return state->number;
}

uint32_t transitions_arrival(struct transitions *known, struct arrival wanted)
{
	wanted.state = state_for(known, wanted.step, wanted.view);
	const uint32_t index =
	        GPOINTER_TO_UINT(g_hash_table_lookup(known->known_arrivals, &wanted));
	if (index)
		return index;
	g_hash_table_insert(known->known_arrivals, g_memdup2(&wanted, sizeof wanted),
	                    GUINT_TO_POINTER(known->arrivals->len));
	return g_array_append_val(known->arrivals, wanted)->len - 1;
}

static struct cause cause_of(const struct state *from, const char *field)
{
	return (struct cause){from->step->name, field, !from->step->parent,
	                      shape_is_pointer_free(from->view.shape)};
}

/*
 * Returns the step that a transition leads to. libgc's own objects, which lie between its roots and
 * the program's objects, do not get a step.
 */
static struct step *step_after(struct transitions *known, const struct transition *transition,
                               const struct site_facts *facts, const struct shape *declared)
{
	const struct state *from = state_at(known, transition->from);
	const char *type = declared && declared->name && !facts->has_type
	                           ? model_text(known->model, declared->name)
	                           : NULL;
	if (!transition->site && !from->step->parent && from->step->root_kind == ROOT_COLLECTOR)
		return from->step;
	const bool is_renamed = type && known->input->type &&
	                        !name_stands_for(known->model, known->input->type, facts->name);
	return steps_follow(
	        known->steps, from->step,
	        (struct step){.name = is_renamed ? type : facts->name,
	                      .declared = is_renamed ? NULL : type,
	                      .is_rare = facts->is_rare,
	                      .landmark = landmarks_have(known->landmarks, transition->offset)
	                                          ? transition->field
	                                          : NULL,
	                      .container = transition->container,
	                      .cause = transition->is_suspect ? cause_of(from, transition->field)
	                                                      : (struct cause){0}});
}

/*
 * An array of bytes may be an arena for other objects. The rewriter's tables do not give a number's
 * size, so there only the name of the object's own type can rule that out.
 */
static bool may_be_bytes(const struct shape *shape, const struct site_facts *facts)
{
	static struct lazy_regex bytes = LAZY_REGEX("(?i)char|byte|[iu](nt)?8");
	if (!shape || shape->kind != SHAPE_NUMBER || shape->size)
		return shape && shape->kind == SHAPE_NUMBER && shape->size == 1;
	return shape != facts->typed.shape || lazy_regex_match(&bytes, facts->name, NULL);
}

static void choose_views(struct transitions *known, struct transition *transition,
                         struct typed typed, const struct site_facts *facts)
{
	const uint64_t stride = typed.shape ? shape_stride(typed.shape) : 0;
	struct arrival arrival = {transition->step, state_at(known, transition->from)->step,
	                          transition->field, typed_view(typed), 0};
	arrival.view.is_guess = may_be_bytes(typed.shape, facts);
	transition->one = transitions_arrival(known, arrival);
	if (stride && typed.extent == EXTENT_UNKNOWN) {
		arrival.view = (struct view){typed.shape, true,
		                             typed.shape->fields || arrival.view.is_guess};
		transition->many = transitions_arrival(known, arrival);
		transition->stride = stride;
	}
}

static void work_out(struct transitions *known, struct transition *transition)
{
	const struct site_facts *facts = site_table_find(known->sites, transition->site);
	const struct state *from = state_at(known, transition->from);
	const struct word word =
	        heap_graph_word(known->graph, from->view, transition->offset, facts->typed.shape);
	struct shape *declared = transition->is_interior ? NULL : word.target;
	transition->is_suspect = word.kind == WORD_NUMBER && !transition->container;
	transition->is_followed_last =
	        transition->is_suspect || word.is_data || transition->container;
	transition->is_checked = word.kind != WORD_UNKNOWN;
	transition->field = word.name ? model_text(known->model, word.name) : NULL;
	transition->step = step_after(known, transition, facts, declared);
	transition->rule = loops_rule(from->step, transition->step);
	if (facts->typed.shape || !declared || (facts->has_type && declared->kind == SHAPE_NUMBER))
		choose_views(known, transition, facts->typed, facts);
	else
		choose_views(
		        known, transition,
		        (struct typed){declared, declared->fields ? EXTENT_UNKNOWN : EXTENT_MANY},
		        facts);
	g_free(word.name);
}

struct transition *transitions_look_up(struct transitions *known, const struct transition *wanted)
{
	struct transition *transition = g_hash_table_lookup(known->by_key, wanted);
	if (!transition) {
		g_hash_table_add(known->by_key, transition = g_memdup2(wanted, sizeof *wanted));
		g_ptr_array_add(known->all, transition);
		work_out(known, transition);
	}
	return transition;
}

static void book_transition(const struct transitions *known, const struct transition *transition)
{
	const struct step *from = state_at(known, transition->from)->step;
	struct step *step = transition->step;
	if (!transition->taken)
		return;
	step->objects += transition->objects;
	step->bytes += transition->bytes;
	step->direct += step->parent == from ? transition->taken : 0;
	step->interior += transition->is_interior ? transition->taken : 0;
	step->unchecked += transition->is_checked ? 0 : transition->taken;
	if (step->parent == from && transition->field) {
		step_count_field(&step->fields, transition->field, transition->taken);
	} else if (step->parent != from) {
		g_autofree char *name = g_strconcat(
		        from->name, transition->field && *transition->field != '[' ? "." : "",
		        transition->field, NULL);
		step_count_field(&step->repeats, model_text(known->model, name), transition->taken);
	}
}

void transitions_book(const struct transitions *known)
{
	FOR_EACH (const struct transition, transition, known->all)
		book_transition(known, transition);
}

bool transitions_unfold_loops(const struct transitions *known)
{
	struct loops *loops = loops_new();
	FOR_EACH (const struct transition, transition, known->all)
		loops_count(loops, state_at(known, transition->from)->step, transition->step,
		            transition->taken, transition->again);
	return loops_unfold(loops, known->steps);
}

struct transitions *transitions_new(struct steps *steps, struct heap_graph *graph,
                                    const struct walk_input *input, struct site_table *sites,
                                    const bool *landmarks)
{
	struct transitions *known = g_new0(struct transitions, 1);
	*known = (struct transitions){
	        .steps = steps,
	        .graph = graph,
	        .input = input,
	        .model = input->process->model,
	        .sites = sites,
	        .landmarks = landmarks,
	        .states = g_ptr_array_new_with_free_func(g_free),
	        .all = g_ptr_array_new_with_free_func(g_free),
	        .arrivals = g_array_new(FALSE, TRUE, sizeof(struct arrival)),
	        .known_states = g_hash_table_new(state_hash, state_equal),
	        .by_key = g_hash_table_new(transition_hash, transition_equal),
	        .known_arrivals = g_hash_table_new_full(arrival_hash, arrival_equal, g_free, NULL)};
	g_ptr_array_add(known->states, g_new0(struct state, 1));
	g_array_set_size(known->arrivals, 1);
	return known;
}

GArray *transitions_finish(struct transitions *known)
{
	GArray *arrivals = known->arrivals;
	g_hash_table_unref(known->known_states);
	g_ptr_array_unref(known->states);
	g_hash_table_unref(known->by_key);
	g_ptr_array_unref(known->all);
	g_hash_table_unref(known->known_arrivals);
	g_free(known);
	return arrivals;
}
