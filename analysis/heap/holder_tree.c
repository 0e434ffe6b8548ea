#include "holder_branches.h"

/*
 * In a tangled heap nearly every object could be shared by another combination of roots. Once the
 * groups list this many roots in all, the objects of further ones are summed under one name.
 */
enum { MOST_SHARERS = 2000000 };

enum { NAMES_IN_GROUP = 3 };

static guint branch_hash(const void *data)
{
	const struct branch *branch = data;
	return (g_direct_hash(branch->parent) * 31 + g_direct_hash(branch->holder.name)) * 31 +
	       g_direct_hash(branch->holder.field);
}

static gboolean branch_equal(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;
	return a->parent == b->parent && a->holder.name == b->holder.name &&
	       a->holder.field == b->holder.field && a->holder.kind == b->holder.kind &&
	       a->holder.is_spare == b->holder.is_spare;
}

/* Until the tree is finished, a group's sharers are in the order of their addresses. */
static guint group_hash(const void *data)
{
	guint hash = 0;
	FOR_EACH (const struct holder, sharer, ((const struct holder *)data)->sharers)
		hash = hash * 31 + g_direct_hash(sharer);
	return hash;
}

static gboolean group_equal(const void *left, const void *right)
{
	const GPtrArray *a = ((const struct holder *)left)->sharers,
	                *b = ((const struct holder *)right)->sharers;
	return a->len == b->len &&
	       (!a->len || memcmp(a->pdata, b->pdata, a->len * sizeof *a->pdata) == 0);
}

static void branch_free(void *data)
{
	struct holder *holder = data;
	g_ptr_array_unref(holder->children);
	g_clear_pointer(&holder->sharers, g_ptr_array_unref);
	g_clear_pointer(&holder->holdings, g_array_unref);
	g_clear_pointer(&holder->passers_by, g_array_unref);
	g_free(holder);
}

struct holder_tree *holder_tree_new(struct model *model, unsigned depth, const char *wanted)
{
	const struct holder_tree tree = {{g_ptr_array_new(), g_ptr_array_new(), 0, 0, NULL},
	                                 model,
	                                 depth,
	                                 wanted,
	                                 .branches = g_ptr_array_new_with_free_func(branch_free),
	                                 .known = g_hash_table_new(branch_hash, branch_equal),
	                                 .groups = g_hash_table_new(group_hash, group_equal),
	                                 .tops = g_hash_table_new(NULL, NULL)};
	return g_memdup2(&tree, sizeof tree);
}

void holder_tree_free(struct holder_tree *tree)
{
	g_ptr_array_unref(tree->holders.roots);
	g_ptr_array_unref(tree->holders.shared);
	g_hash_table_unref(tree->known);
	g_hash_table_unref(tree->groups);
	g_hash_table_unref(tree->tops);
	g_ptr_array_unref(tree->branches);
	g_free(tree);
}

static struct branch *add_branch(struct holder_tree *tree, struct branch wanted)
{
	wanted.number = tree->branches->len;
	wanted.depth = wanted.parent ? wanted.parent->depth + 1 : 1;
	wanted.holder.children = g_ptr_array_new();
	if (wanted.holder.kind != holder_kind_object) {
		wanted.holder.holdings = g_array_new(FALSE, FALSE, sizeof(struct holding));
		wanted.holder.passers_by = g_array_new(FALSE, FALSE, sizeof(struct amount));
	}
	struct branch *branch = g_memdup2(&wanted, sizeof wanted);
	g_ptr_array_add(tree->branches, branch);
	g_hash_table_add(wanted.holder.sharers ? tree->groups : tree->known, branch);
	return branch;
}

struct branch *branch_find(struct holder_tree *tree, struct branch wanted)
{
	struct branch *known = g_hash_table_lookup(tree->known, &wanted);
	return known ? known : add_branch(tree, wanted);
}

/* Roots and groups */

static int by_address(const void *left, const void *right)
{
	const uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
	return (a > b) - (a < b);
}

/* Takes over `sharers`. The group without any has the objects whose sharers are not listed. */
static struct branch *find_group(struct holder_tree *tree, GPtrArray *sharers)
{
	const struct branch wanted = {.holder = {.kind = holder_kind_shared, .sharers = sharers}};
	g_ptr_array_sort(sharers, by_address);
	struct branch *known = g_hash_table_lookup(tree->groups, &wanted);
	if (known)
		g_ptr_array_unref(sharers);
	else
		tree->sharers += sharers->len;
	return known ? known : add_branch(tree, wanted);
}

static struct branch *find_root(struct holder_tree *tree, const struct owners *owners,
                                uint32_t number)
{
	const struct root *root = &g_array_index(owners->roots, struct root, number);
	struct branch *branch = branch_find(
	        tree, (struct branch){.holder = {root->name, root_kind_names[root->kind]}});
	branch->has_start |= root->has_start;
	branch->is_wanted |= tree->root_fit && name_fit(tree->wanted, root->name) == tree->root_fit;
	return branch;
}

struct branch *branch_at_top(struct holder_tree *tree, struct owners *owners, uint32_t reached_by)
{
	const uint32_t set = owners_among(owners, reached_by);
	struct branch *top = g_hash_table_lookup(tree->tops, GUINT_TO_POINTER(set));
	if (top)
		return top;
	g_autoptr(GArray) members = root_sets_members(owners->sets, set);
	if (members->len == 1) {
		top = find_root(tree, owners, g_array_index(members, uint32_t, 0));
	} else {
		GPtrArray *sharers = g_ptr_array_new();
		for (unsigned i = 0; i < members->len && tree->sharers < MOST_SHARERS; i++)
			g_ptr_array_add(sharers, find_root(tree, owners,
			                                   g_array_index(members, uint32_t, i)));
		top = find_group(tree, sharers);
	}
	g_hash_table_insert(tree->tops, GUINT_TO_POINTER(set), top);
	return top;
}

static int most_counted_first(const void *left, const void *right)
{
	const struct pair_count *a = *(void *const *)left, *b = *(void *const *)right;
	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void add_passers_by(struct holder *top, struct owners *owners, const struct pair_count *sum)
{
	g_autoptr(GArray) roots = owners_passers_by(owners, sum->first, false);
	FOR_EACH_ITEM (const uint32_t, root, roots)
		g_array_append_vals(
		        top->passers_by,
		        &(struct amount){g_array_index(owners->roots, struct root, *root).name,
		                         sum->objects, sum->bytes},
		        1);
}

void holder_tree_add_roots(struct holder_tree *tree, struct owners *owners,
                           const struct holding *sites)
{
	struct pair_counts *by_set = pair_counts_new();
	g_hash_table_remove_all(tree->tops);
	tree->root_fit = FIT_NONE;
	FOR_EACH_ITEM (const struct root, root, owners->roots)
		tree->root_fit = MAX(tree->root_fit, name_fit(tree->wanted, root->name));
	FOR_EACH (const struct pair_count, count, owners->counts->all) {
		struct pair_count *sum = pair_counts_find(by_set, count->first, 0);
		sum->objects += count->objects;
		sum->bytes += count->bytes;
	}
	/* The largest groups come first, in case not all of them can list their sharers. */
	g_ptr_array_sort(by_set->all, most_counted_first);
	FOR_EACH (const struct pair_count, sum, by_set->all) {
		struct holder *top = &branch_at_top(tree, owners, sum->first)->holder;
		top->objects += sum->objects;
		top->bytes += sum->bytes;
		tree->holders.objects += sum->objects;
		tree->holders.bytes += sum->bytes;
		add_passers_by(top, owners, sum);
	}
	pair_counts_free(by_set);
	FOR_EACH (const struct pair_count, count, owners->counts->all)
		g_array_append_vals(branch_at_top(tree, owners, count->first)->holder.holdings,
		                    &(struct holding){sites[count->second].type,
		                                      sites[count->second].site, count->objects,
		                                      count->bytes},
		                    1);
}

/* Finishing */

static int most_retained_first(const void *left, const void *right)
{
	const struct holder *a = *(void *const *)left, *b = *(void *const *)right;
	if (a->bytes != b->bytes)
		return a->bytes > b->bytes ? -1 : 1;
	if (((const struct branch *)a)->has_start != ((const struct branch *)b)->has_start)
		return ((const struct branch *)a)->has_start ? -1 : 1;
	const int by_name = strcmp(a->name, b->name);
	return by_name ? by_name : g_strcmp0(a->field, b->field);
}

/* Children come after their parents, so going backwards completes each before it is added. */
static void sum_children(struct holder_tree *tree)
{
	for (unsigned i = tree->branches->len; i-- > 0;) {
		struct branch *branch = tree->branches->pdata[i];
		struct holder *holder = &branch->holder;
		g_ptr_array_sort(holder->children, most_retained_first);
		if (holder->kind != holder_kind_object)
			continue;
		holder->objects += holder->own_objects + branch->loose_objects;
		holder->bytes += holder->own_bytes + branch->loose_bytes;
		if (!branch->parent || !holder->objects)
			continue;
		struct holder *parent = &branch->parent->holder;
		if (branch->depth <= MAX(tree->depth, 1))
			g_ptr_array_add(parent->children, holder);
		parent->objects += parent->kind == holder_kind_object ? holder->objects : 0;
		parent->bytes += parent->kind == holder_kind_object ? holder->bytes : 0;
	}
}

/* The order is that in which a path chooses among them. */
static int likeliest_sharer_first(const void *left, const void *right)
{
	const struct holder *a = *(void *const *)left, *b = *(void *const *)right;
	const char *registered = root_kind_names[ROOT_REGISTERED];
	const int order = (a->kind == registered) - (b->kind == registered);
	return order ? order : most_retained_first(left, right);
}

static void name_group(struct holder_tree *tree, struct holder *group)
{
	const GPtrArray *sharers = group->sharers;
	g_autoptr(GString) name = g_string_new(sharers->len ? "" : "(roots too many to list)");
	g_ptr_array_sort(group->sharers, likeliest_sharer_first);
	for (unsigned i = 0; i < MIN(sharers->len, NAMES_IN_GROUP); i++)
		g_string_append_printf(name, "%s%s", i ? " + " : "",
		                       ((const struct holder *)sharers->pdata[i])->name);
	if (sharers->len > NAMES_IN_GROUP)
		g_string_append_printf(name, " + %u more", sharers->len - NAMES_IN_GROUP);
	group->name = model_text(tree->model, name->str);
}

/* Lists the groups that have objects, and returns a new set of all the roots in those. */
static GHashTable *list_groups(struct holder_tree *tree)
{
	GHashTable *sharers = g_hash_table_new(NULL, NULL);
	FOR_EACH (struct holder, group, tree->branches) {
		if (!group->sharers || !group->objects)
			continue;
		bool is_listed = !tree->wanted;
		name_group(tree, group);
		FOR_EACH (struct branch, sharer, group->sharers) {
			is_listed |= sharer->is_wanted;
			g_hash_table_add(sharers, sharer);
		}
		if (is_listed)
			g_ptr_array_add(tree->holders.shared, group);
	}
	return sharers;
}

struct holders *holder_tree_finish(struct holder_tree *tree)
{
	sum_children(tree);
	g_autoptr(GHashTable) sharers = list_groups(tree);
	FOR_EACH (struct branch, branch, tree->branches) {
		if (branch->holder.passers_by)
			amounts_merge(branch->holder.passers_by);
		if (tree->wanted ? branch->is_wanted
		                 : !branch->parent && !branch->holder.sharers &&
		                           (branch->holder.objects ||
		                            g_hash_table_contains(sharers, branch)))
			g_ptr_array_add(tree->holders.roots, branch);
	}
	g_ptr_array_sort(tree->holders.roots, most_retained_first);
	g_ptr_array_sort(tree->holders.shared, most_retained_first);
	return &tree->holders;
}
