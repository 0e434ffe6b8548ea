#include "answer.h"
#include "examples.h"
#include "failure.h"
#include "holder_tree.h"
#include "languages/languages.h"
#include "large_array.h"
#include "names/homonyms.h"
#include "names/lookup.h"
#include "names/names.h"
#include "other_holders.h"
#include "retain.h"
#include "text/short_names.h"
#include "text/text.h"

enum { SUGGESTIONS = 5 };

static void choose(struct why *why, const char *name)
{
	const struct why_choice *choice = &why->choice;
	unsigned without = 0;
	FOR_EACH (struct process, process, why->model->processes) {
		if ((choice->pid && choice->pid != process->pid) ||
		    (choice->process && choice->process != process))
			continue;
		const struct chosen chosen = choice_make(process, choice, name, why->symbols);
		if (chosen.snapshot)
			g_ptr_array_add(why->chosen, g_memdup2(&chosen, sizeof chosen));
		else
			without += process->born > 0;
	}
	if (without)
		model_say(why->notes,
		          "%u of the processes made objects but took no %ssnapshot, so their "
		          "objects are left out.",
		          without, choice->which == SNAPSHOT_BEST ? "" : "such ");
}

static bool explain_absence(const struct model *model, const struct why_choice *choice,
                            GError **error)
{
	if (model_blames_damage(model,
	                        choice->which == SNAPSHOT_BEST && !choice->pid
	                                ? "snapshot of the heap"
	                                : "such snapshot",
	                        error))
		return false;
	unsigned most = 0;
	bool ended_badly = false, had_option = false;
	FOR_EACH (struct process, process, model->processes) {
		most = MAX(most, process->snapshots ? process->snapshots->len : 0);
		ended_badly |= !process->ended || process->end_flags & WIRE_END_NO_CENSUS;
		had_option |= process->start_flags & WIRE_START_HEAP;
	}
	if (choice->snapshot > most && most)
		return fail(error, "--snapshot %u: no process took more than %u", choice->snapshot,
		            most);
	if (most && choice->pid)
		return fail(error, "the trace has no such snapshot of process %d", choice->pid);
	if (most)
		return fail(error, "the trace has no snapshot from the exit; --snapshot peak reads "
		                   "the largest that it has");
	return fail(error,
	            "the trace has no snapshot of the heap. %s a program that is being recorded "
	            "with 'gclife ctl PID snapshot'%s",
	            had_option ? "Ask" : "Record with 'gclife record --heap', or ask",
	            ended_badly ? ". This program did not reach an exit at which one could be taken"
	                        : "");
}

static void judge(struct why *why, const struct chosen *chosen, bool is_damaged, bool is_unlisted)
{
	const struct snapshot *snapshot = chosen->snapshot;
	const struct {
		bool applies;
		const char *sentence;
	} checks[] = {
	        {is_damaged || snapshot->has_gaps || !snapshot->begun || !snapshot->ended,
	         "is cut short or damaged in the trace. Objects and edges are missing, so paths "
	         "and retained bytes may be wrong."},
	        {snapshot->flags & HEAP_END_NO_MEMORY,
	         "ran out of memory. Objects and edges are missing, so paths and retained bytes "
	         "may be wrong."},
	        {snapshot->lacks_births, "has objects whose births are not in the trace, or not "
	                                 "yet. Those are not counted."},
	        {snapshot->flags & HEAP_END_NO_ROOTS,
	         "has no roots: gclife cannot read them from that build of libgc."},
	        {snapshot->flags & HEAP_END_CYCLES_UNKNOWN,
	         "may be wrong about what finalizer cycles keep."},
	        {is_unlisted,
	         "has too many combinations of roots that share objects. Some objects are "
	         "shown without the roots that hold them."},
	};
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
		if (checks[i].applies)
			model_say(why->problems, "The snapshot of process %d (%s) %s",
			          chosen->process->pid, chosen->process->program,
			          checks[i].sentence);
	if (chosen->process->sample)
		model_say(
		        why->notes,
		        "About one byte in %s was sampled, and the figures are estimates that are "
		        "scaled up from that. A path that holds less than a few times that many "
		        "bytes "
		        "may be missing.",
		        text_count((double)chosen->process->sample).text);
	if (snapshot->flags & HEAP_END_THREADS_INEXACT)
		model_say(why->notes,
		          "The snapshot of process %d (%s) was taken without stopping its other "
		          "threads. It lacks any objects that only their registers held, and a "
		          "running "
		          "thread's stack may show objects that it had let go.",
		          chosen->process->pid, chosen->process->program);
}

static void add_roots(struct why *why, const struct snapshot *snapshot, struct owners *owners)
{
	g_autofree struct holding *sites = g_new0(struct holding, snapshot->sites->len + 1);
	for (unsigned i = 0; i < snapshot->sites->len; i++)
		sites[i + 1] = (struct holding){
		        names_type(why->symbols, snapshot->sites->pdata[i]),
		        .site = names_site(why->symbols, snapshot->sites->pdata[i])};
	holder_tree_add_roots(why->tree, owners, sites);
}

static bool needs_children(const struct why_choice *choice)
{
	return choice->depth > 1 || choice->holder;
}

/* This frees the graph's edges. */
static void add_dominated(struct why *why, struct heap_graph *graph, struct owners *owners,
                          const struct walked *walked)
{
	g_clear_pointer(&graph->words, large_array_free);
	owners_cut_passing_edges(owners, graph);
	if (!needs_children(&why->choice))
		g_clear_pointer(&owners->reached_by, large_array_free);
	struct dominators tree = dominators_find(
	        &(struct digraph){graph->vertices, graph->nodes, g_steal_pointer(&graph->firsts),
	                          g_steal_pointer(&graph->targets)});
	FOR_EACH (struct step, step, why->steps.all)
		step->covered = 0;
	if (!why->choice.needs_no_retained)
		retain(graph, &tree, walked);
	if (needs_children(&why->choice))
		holder_tree_add_children(why->tree, graph, owners, walked, &tree);
	dominators_clear(&tree);
}

/* Returns whether some objects' roots could not be listed. */
static bool add_graph(struct why *why, struct heap_graph *graph, const struct chosen *chosen,
                      struct sources *sources)
{
	const struct why_choice *choice = &why->choice;
	struct owners *owners = owners_new(graph);
	const struct walk_input input = {chosen->process, chosen->snapshot, why->symbols,
	                                 sources,         why->type,        .owners = owners};
	g_ptr_array_add(why->owners, owners);
	add_roots(why, chosen->snapshot, owners);
	if (needs_children(choice) || !choice->needs_no_paths) {
		struct walked walked = walk_graph(&why->steps, graph, &input);
		if (!choice->needs_no_paths)
			other_holders_find(graph, &walked, &input);
		if (choice->shows_values)
			examples_find(graph, &walked, &input);
		if (needs_children(choice) || !choice->needs_no_retained)
			add_dominated(why, graph, owners, &walked);
		walked_clear(&walked);
	}
	g_clear_pointer(&owners->reached_by, large_array_free);
	return owners->is_unlisted;
}

/*
 * Gives the objects of all twins (see names/twins.h) to the first of them. Paths and holders show
 * no stacks, and the searches remember what they have worked out for each site.
 */
static void merge_twins(struct why *why, struct heap_graph *graph, const GPtrArray *sites)
{
	g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
	g_autofree uint32_t *numbers = g_new0(uint32_t, sites->len + 1);
	for (uint32_t number = 1; number <= sites->len; number++) {
		const void *twins = names_of_site(why->symbols, sites->pdata[number - 1]);
		numbers[number] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, twins));
		if (!numbers[number])
			g_hash_table_insert(firsts, (void *)twins,
			                    GUINT_TO_POINTER(numbers[number] = number));
	}
	for (uint32_t node = 0; g_hash_table_size(firsts) < sites->len && node < graph->nodes;
	     node++)
		graph->sites[node] = numbers[graph->sites[node] / 2] * 2 + graph->sites[node] % 2;
}

static bool add_snapshot(struct why *why, const struct chosen *chosen, struct sources *sources,
                         GError **error)
{
	struct heap_graph graph;
	const bool fits =
	        heap_graph_read(&graph, chosen->process, chosen->snapshot, sources, why->symbols);
	if (fits)
		merge_twins(why, &graph, chosen->snapshot->sites);
	const bool is_unlisted = fits && add_graph(why, &graph, chosen, sources);
	judge(why, chosen, graph.is_damaged, is_unlisted);
	heap_graph_clear(&graph);
	return fits || fail(error,
	                    "the snapshot of process %d is too large for this machine's memory, "
	                    "or has over 4 billion edges",
	                    chosen->process->pid);
}

static bool add_snapshots(struct why *why, struct sources *sources, GError **error)
{
	g_clear_pointer(&why->tree, holder_tree_free);
	why->tree = holder_tree_new(why->model, why->choice.depth, why->choice.holder);
	FOR_EACH (struct chosen, chosen, why->chosen)
		if (!add_snapshot(why, chosen, sources, error))
			return false;
	return true;
}

/*
 * Checks a name that no site has. It is still valid if a pointer's declaration gave it to some
 * step.
 */
static bool check_type(struct why *why, GError **error)
{
	FOR_EACH (struct step, step, why->steps.all)
		if (step->parent && step->name == why->type)
			return true;
	FOR_EACH (struct step, step, why->steps.all)
		if (step->parent && name_is_shown_as(why->type, step->name)) {
			why->type = step->name;
			return true;
		}
	if (model_blames_damage(why->model, "type of that name", error))
		return false;
	g_autoptr(GPtrArray) paths = why_answer(&(struct why){.steps = why->steps}, NULL).paths;
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GString) text = g_string_new("the trace has no type '");
	text_append_name(text, why->type);
	g_string_append(text, "'; 'gclife report' lists them");
	FOR_EACH (struct step, step, paths) {
		if (names->len == SUGGESTIONS || g_ptr_array_find(names, step->name, NULL))
			continue;
		text_append_name(
		        g_string_append(text, names->len ? ", '" : ". Among those alive are '"),
		        step->name);
		g_string_append_c(text, '\'');
		g_ptr_array_add(names, (void *)step->name);
	}
	return fail(error, "%s", text->str);
}

static const struct language *common_language(const GPtrArray *all)
{
	const struct language *common = NULL;
	FOR_EACH (const struct chosen, chosen, all) {
		const struct language *own = language_of_process(chosen->process);
		if (common && own != common)
			return &language_unknown;
		common = own;
	}
	return common;
}

static bool has_values(const GPtrArray *all)
{
	FOR_EACH (const struct chosen, chosen, all)
		if (examples_exist(chosen->snapshot))
			return true;
	return false;
}

static bool work_out(struct why *why, struct sources *sources, GError **error)
{
	const struct why_choice *choice = &why->choice;
	g_autoptr(GPtrArray) names = choice->type ? names_all(why->model, why->symbols) : NULL;
	const char *known = names ? names_resolve(why->model, names, choice->type) : NULL;
	why->type = known || !names ? known : model_text(why->model, choice->type);
	choose(why, known ? known : choice->favoured);
	if (!why->chosen->len)
		return explain_absence(why->model, choice, error);
	if (choice->shows_values && !has_values(why->chosen))
		return fail(error, "the snapshot has no contents of objects. Take it with 'gclife "
		                   "record --values' or 'gclife snapshot --values'");
	why->language = common_language(why->chosen);
	if (!model_has_whole_live_bytes(why->model))
		FOR_EACH (char, problem, why->model->problems)
			model_say(why->problems, "%s", problem);
	const unsigned collisions = homonyms_collisions(why->model);
	if (!add_snapshots(why, sources, error))
		return false;
	/* A later process may have shown that a variable of an earlier one needs a prefix. */
	if (why->chosen->len > 1 && homonyms_collisions(why->model) != collisions) {
		steps_clear(&why->steps);
		why->steps = steps_new();
		if (!add_snapshots(why, sources, error))
			return false;
	}
	why->holders = holder_tree_finish(why->tree);
	why->holders->why = why;
	FOR_EACH (char, note, why->model->notes)
		model_say(why->notes, "%s", note);
	return !why->type || known || check_type(why, error);
}

struct why *why_new(struct model *model, const struct why_choice *choice, struct symbols *symbols,
                    GError **error)
{
	struct why *why = g_new(struct why, 1);
	*why = (struct why){.model = model,
	                    .symbols = symbols,
	                    .choice = choice ? *choice : (struct why_choice){0},
	                    .steps = steps_new(),
	                    .owners = g_ptr_array_new_with_free_func((GDestroyNotify)owners_free),
	                    .chosen = g_ptr_array_new_with_free_func(g_free),
	                    .problems = g_ptr_array_new_with_free_func(g_free),
	                    .notes = g_ptr_array_new_with_free_func(g_free)};
	struct sources *sources = sources_new(why->symbols);
	const bool succeeded = work_out(why, sources, error);
	sources_free(sources);
	if (!succeeded)
		g_clear_pointer(&why, why_free);
	return why;
}

void why_free(struct why *why)
{
	if (!why)
		return;
	steps_clear(&why->steps);
	g_clear_pointer(&why->tree, holder_tree_free);
	g_ptr_array_unref(why->owners);
	g_ptr_array_unref(why->chosen);
	g_ptr_array_unref(why->problems);
	g_ptr_array_unref(why->notes);
	g_free(why);
}
