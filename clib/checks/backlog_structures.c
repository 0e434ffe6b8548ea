/*
 * Tells objects that were dropped one by one from those that a variable of main() held to the end.
 * The latter hang together, through the unreachable arrays and nodes that point to them. The groups
 * are kept as a forest, in which the root of each tree counts the waiting objects.
 */
#include "backlog_search.h"
#include "base/word_table.h"
#include "libgc/libgc.h"
#include "objects/ledger.h"

/* Each pass over the heap adds at least one more level of holders. */
enum { PASSES = 4, LARGEST_DROPPED_GROUP = 8 };

struct member {
	uintptr_t address, parent, waiting;
};

static struct member *root_of(const struct word_table *members, struct member *member)
{
	while (member->parent != member->address) {
		member->parent =
		        ((const struct member *)word_table_find(members, member->parent))->parent;
		member = word_table_find(members, member->parent);
	}
	return member;
}

static struct member *add_member(struct word_table *members, uintptr_t address, uintptr_t waiting)
{
	struct member *member = word_table_find(members, address);
	if (!member && (member = word_table_add(members, address)))
		*member = (struct member){address, address, waiting};
	return member;
}

/* Returns true if that joined two groups. */
static bool join_with_members(struct word_table *members, const uintptr_t *words, size_t count)
{
	bool has_joined = false;
	for (size_t i = 0; i < count; i++) {
		const uintptr_t target =
		        words[i] >> 16 ? (uintptr_t)libgc.GC_base((void *)words[i]) : 0;
		if (!target || !word_table_find(members, target) ||
		    !add_member(members, (uintptr_t)words, 0))
			continue;
		struct member *holder =
		                      root_of(members, word_table_find(members, (uintptr_t)words)),
		              *held = root_of(members, word_table_find(members, target));
		if (holder == held)
			continue;
		holder->parent = held->address;
		held->waiting += holder->waiting;
		has_joined = true;
	}
	return has_joined;
}

static bool join_holders(struct word_table *members)
{
	bool has_joined = false;
	FOR_EACH_ENTRY (entry) {
		const uintptr_t *words = ledger_address(*entry);
		size_t size = 0;
		if (words && !(*entry & LEDGER_MOVING) && !libgc.GC_is_marked(words) &&
		    libgc.GC_get_kind_and_size(words, &size) == GC_I_NORMAL)
			has_joined |= join_with_members(members, words, size / sizeof *words);
	}
	return has_joined;
}

void backlog_drop_structures(const struct backlog_search *search)
{
	struct word_table members = {.entry_words = sizeof(struct member) / sizeof(uintptr_t)};
	FOR_EACH_FINALIZABLE(object, search)
	if (object->malloc_bytes || object->descriptors)
		add_member(&members, (uintptr_t)object->words, 1);
	for (int pass = 0; pass < PASSES && join_holders(&members); pass++)
		continue;
	FOR_EACH_FINALIZABLE(object, search)
	{
		struct member *member = word_table_find(&members, (uintptr_t)object->words);
		if (!member || root_of(&members, member)->waiting > LARGEST_DROPPED_GROUP)
			object->malloc_bytes = object->descriptors = 0;
	}
	word_table_clear(&members);
}
