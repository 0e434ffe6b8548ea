#include "site_facts.h"

#include "names/lookup.h"
#include "names/names.h"

enum { MANY_OBJECTS = 16 };

struct site_table {
	const struct walk_input *input;
	struct entry {
		struct site_facts facts;
		uint64_t objects; /* of all sites with its name */
		bool is_typed;    /* a type may take long to find, so it waits until it is needed */
	} entries[];
};

static const struct site *site_of(const struct walk_input *input, uint32_t number)
{
	return input->snapshot->sites->pdata[number - 1];
}

static const char *name_of(const struct walk_input *input, const struct site *site)
{
	const char *place = names_site(input->symbols, site);
	return name_stands_for(site->process->model, input->type, place)
	               ? place
	               : names_type(input->symbols, site);
}

struct site_table *site_table_new(const struct heap_graph *graph, const struct walk_input *input)
{
	const uint32_t count = input->snapshot->sites->len + 1;
	struct site_table *table = g_malloc0(sizeof *table + count * sizeof *table->entries);
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	table->input = input;
	table->entries[0] = (struct entry){
	        .facts.name = model_text(input->process->model, "(untracked)"), .is_typed = true};
	for (uint32_t node = 0; node < graph->nodes; node++)
		table->entries[graph->sites[node] / 2].objects++;
	for (uint32_t number = 1; number < count; number++) {
		struct entry *entry = &table->entries[number];
		entry->facts.name = name_of(input, site_of(input, number));
		entry->facts.has_type = *site_of(input, number)->type;
		step_count_field(&by_name, entry->facts.name, entry->objects);
	}
	for (struct entry *entry = table->entries + 1; entry < table->entries + count; entry++)
		entry->objects = GPOINTER_TO_SIZE(g_hash_table_lookup(by_name, entry->facts.name));
	return table;
}

void site_table_free(struct site_table *table)
{
	g_free(table);
}

/* A record that ends in an array without a name counts as an array. */
static bool is_array(struct typed typed)
{
	if (!typed.shape)
		return false;
	const struct view view = typed_view(typed);
	g_autofree char *name = view_word(view, typed.shape->size, NULL).name;
	return view.is_array || (name && *name == '[');
}

const struct site_facts *site_table_find(struct site_table *table, uint32_t number)
{
	const struct walk_input *input = table->input;
	struct entry *entry = &table->entries[number];
	struct site_facts *facts = &entry->facts;
	if (!entry->is_typed) {
		facts->typed =
		        sources_site_type(input->sources, input->process, site_of(input, number));
		facts->is_array = is_array(facts->typed);
		facts->is_rare = !facts->is_array && entry->objects < MANY_OBJECTS;
		entry->is_typed = true;
	}
	return facts;
}
