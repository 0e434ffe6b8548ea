#include "page_holders.h"

#include "page.h"
#include "text/json.h"

enum { HOLDER_BUDGET = 350 * 1000, TREE_BUDGET = 250 * 1000 }; /* bytes */

/* Adds a holder's objects and bytes to `sums`, which has a struct amount for each pair's index. */
static void add_holdings(GArray *sums, const struct holder *holder, const struct page_rows *rows)
{
	FOR_EACH_ITEM (const struct holding, holding, holder->holdings) {
		const int pair = page_rows_find(rows, holding->type, holding->site);
		if (pair < 0)
			continue;
		if ((unsigned)pair >= sums->len)
			g_array_set_size(sums, (unsigned)pair + 1);
		g_array_index(sums, struct amount, pair).objects += holding->objects;
		g_array_index(sums, struct amount, pair).bytes += holding->bytes;
	}
}

/* Returns one item for some holders, with triples of a pair's index, its objects and its bytes. */
static json_t *sum_json(const GPtrArray *tops, unsigned first, unsigned end,
                        const struct page_rows *rows)
{
	g_autoptr(GArray) sums = g_array_new(FALSE, TRUE, sizeof(struct amount));
	uint64_t objects = 0, bytes = 0;
	for (unsigned i = first; i < end; i++) {
		const struct holder *top = tops->pdata[i];
		objects += top->objects;
		bytes += top->bytes;
		add_holdings(sums, top, rows);
	}
	json_t *triples = json_array();
	for (unsigned pair = 0; pair < sums->len; pair++) {
		const struct amount *sum = &g_array_index(sums, struct amount, pair);
		if (!sum->objects)
			continue;
		page_add_number(triples, pair);
		page_add_number(triples, (double)sum->objects);
		page_add_number(triples, (double)sum->bytes);
	}
	return json_pack("{sI sI so}", "objects", whole_number((double)objects), "bytes",
	                 whole_number((double)bytes), "holdings", triples);
}

static json_t *top_json(const GPtrArray *tops, unsigned index, const struct page_rows *rows)
{
	const struct holder *top = tops->pdata[index];
	json_t *object = sum_json(tops, index, index + 1, rows),
	       *sharers = top->sharers ? json_array() : NULL;
	for (unsigned i = 0; sharers && i < top->sharers->len; i++)
		json_array_append_new(
		        sharers, page_text(((const struct holder *)top->sharers->pdata[i])->name));
	json_object_update_new(object, json_pack("{so ss so*}", "name", page_text(top->name),
	                                         "kind", top->kind, "sharers", sharers));
	return object;
}

/*
 * Returns the children that retain at least `least` bytes, each as its type, its field, its bytes,
 * its children and whether it is in spare capacity. The smaller ones are summed. The recursion ends
 * at PAGE_HOLDER_DEPTH.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *children_json(const struct holder *holder, uint64_t least)
{
	json_t *list = json_array();
	uint64_t rest = 0;
	FOR_EACH (const struct holder, child, holder->children) {
		if (child->bytes < least)
			rest += child->bytes;
		else
			json_array_append_new(
			        list, json_pack("[ooIob]", page_text(child->name),
			                        page_text(child->field ? child->field : ""),
			                        whole_number((double)child->bytes),
			                        children_json(child, least), child->is_spare));
	}
	if (rest && holder->bytes >= least)
		json_array_append_new(
		        list, json_pack("[onI[]]",
		                        json_sprintf("(%zu more, which gclife holders lists)",
		                                     holder->children->len - json_array_size(list)),
		                        whole_number((double)rest)));
	return list;
}

/* Gives the listed holders as many descendants as the budget allows, the largest first. */
static void add_trees(json_t *list, const GPtrArray *tops, uint64_t total)
{
	enum { FINEST_SHARE = 100 * 1000 };
	json_t *fitting = json_array();
	for (uint64_t least = total / FINEST_SHARE + 1; least && !json_array_size(fitting);
	     least *= 2) {
		json_t *trees = json_array();
		for (size_t i = 0; i < json_array_size(list); i++)
			json_array_append_new(trees, children_json(tops->pdata[i], least));
		page_append(fitting, trees, &(size_t){TREE_BUDGET});
	}
	for (size_t i = 0; i < json_array_size(list); i++)
		json_object_set(json_array_get(list, i), "children",
		                json_array_get(json_array_get(fitting, 0), i));
	json_decref(fitting);
}

static int most_bytes_first(const void *left, const void *right)
{
	const uint64_t a = (*(struct holder *const *)left)->bytes,
	               b = (*(struct holder *const *)right)->bytes;
	return (a < b) - (a > b);
}

json_t *page_holders_json(const struct holders *holders, const struct page_rows *rows)
{
	g_autoptr(GPtrArray) tops = holders_tops(holders);
	g_ptr_array_sort(tops, most_bytes_first);
	while (tops->len && !((const struct holder *)tops->pdata[tops->len - 1])->objects)
		g_ptr_array_set_size(tops, (int)tops->len - 1);
	json_t *list = json_array();
	size_t budget = HOLDER_BUDGET;
	unsigned listed = 0;
	while (listed < tops->len && page_append(list, top_json(tops, listed, rows), &budget))
		listed++;
	add_trees(list, tops, holders->bytes);
	if (listed < tops->len) {
		json_t *rest = sum_json(tops, listed, tops->len, rows);
		json_object_update_new(rest,
		                       json_pack("{so sb}", "name",
		                                 json_sprintf("(%u more)", tops->len - listed),
		                                 "rest", true));
		json_array_append_new(list, rest);
	}
	return list;
}
