/*
 * Shows the heap from the top down: which roots hold most of it, and through what. See
 * gclife-holders(1).
 *
 * Every object is counted once, either under the one root that retains it or in the group of roots
 * that share it. A stack counts as a holder only of the objects that no variable reaches, because a
 * snapshot catches frames while they work on other holders' data. owners.h has the exact rule.
 *
 * All the names here last as long as the model.
 */
#ifndef GCLIFE_HOLDERS_H
#define GCLIFE_HOLDERS_H

#include "amounts.h"
#include "why.h"

enum { HOLDERS_USUAL_DEPTH = 8, HOLDERS_MOST_DEPTH = 100 };

/* The objects that a holder has from one site. The names are those of a report's rows. */
struct holding {
	const char *type, *site;
	uint64_t objects, bytes;
};

/*
 * A holder is a root, a group of roots that share objects, or a child of another holder. A child
 * stands for the objects of one type that its parent retains through one field.
 */
struct holder {
	const char *name;  /* a root's name, a child's type, or a group's first few roots */
	const char *kind;  /* a kind of root such as "global", or "shared", or "object" */
	const char *field; /* of the parent, which points to a child's objects; may be null */
	bool is_spare;     /* the parent has a child's objects only in its spare capacity */
	/* Its objects lead back to a holder above, which counts all that lies beyond that point. */
	bool is_recursive;
	uint64_t objects, bytes;         /* all that it retains */
	uint64_t own_objects, own_bytes; /* a child's objects, without those that they retain */
	GPtrArray *children;             /* most bytes first; empty below the chosen depth */

	/* A child has none of these three, and only a group has `sharers`. */
	GPtrArray *sharers; /* of struct holder: the roots, the likeliest culprit first */
	GArray *holdings;   /* of struct holding, which add up to `objects` and `bytes` */
	GArray *passers_by; /* of struct amount: the stacks that also reach some of its objects */
};

struct holders {
	GPtrArray *roots, *shared; /* of struct holder, most bytes first */
	uint64_t objects, bytes;   /* of the whole snapshot */
	const struct why
	        *why; /* has the problems and the notes, and the snapshots that were read */
};

/*
 * Takes the same arguments as why_new(), and fails in the same ways. `choice->depth` is the number
 * of levels. A depth of 0 or 1 gives only roots and groups, and takes a fraction of the time.
 */
struct holders *holders_new(struct model *model, const struct why_choice *choice,
                            struct symbols *symbols, GError **error);
void holders_free(struct holders *holders);

/* holdings.c */

/* Returns a new array of the roots, followed by the groups. */
GPtrArray *holders_tops(const struct holders *holders);
/* Returns what a root or a group has of a type or a site, or of everything if `type` is null. */
struct amount holder_amount(const struct holder *holder, const char *type);
/* Returns a new array of struct amount, with the roots and groups that have the type, most first.
 */
GArray *holders_of_type(const struct holders *holders, const char *type);
/* Returns a new array of struct amount, with the whole snapshot's types or sites, most first. */
GArray *holders_types(const struct holders *holders, bool by_site);

/* holder_changes.c */

/* One holder in two snapshots, which may be of different traces. */
struct holder_change {
	const struct holder *holder; /* from the later snapshot, or else from the earlier one */
	struct amount before, after; /* the name is null if that snapshot lacks the holder */
	GPtrArray *children;         /* of struct holder_change, the largest gain first */
};

/*
 * Returns a new array with a struct holder_change for each root and group, the largest gain first.
 * If `type` is not null, only that type or site is counted, and the changes have no children.
 *
 * A group that is new is paired with a holder that is gone, if they have at least half of their
 * roots in common. Otherwise one more sharer would look like a large gain and a large loss.
 */
GPtrArray *holders_compare(const struct holders *before, const struct holders *after,
                           const char *type);
/* The same for the snapshots' types or sites. These changes have no `holder` and no children. */
GPtrArray *holders_compare_types(const struct holders *before, const struct holders *after,
                                 bool by_site);

static inline int64_t holder_gain(const struct holder_change *change)
{
	return (int64_t)(change->after.bytes - change->before.bytes);
}

/* holders_text.c and holders_json.c. Each list has at most `most` entries, and the rest are summed.
 */

/* Returns all that `gclife holders` prints. */
char *holders_text(const struct holders *holders, unsigned most);
/* Appends only the tables of roots and of groups, without the heading and the problems. */
void holders_append_tables(GString *text, const struct holders *holders, unsigned most);
/* Appends the names of the holders that have most of a type, with their shares. */
void holders_append_of_type(GString *text, const struct holders *holders, struct amount type);
/* Appends a table of the largest types, each with the holders that have most of it. */
void holders_append_types(GString *text, const struct holders *holders, unsigned most);
/* Appends a holder as its row shows it, such as `.next -> 40 struct node`, or a group's names. */
void holder_append_label(GString *text, const struct holder *holder, unsigned most);
json_t *holders_json_value(const struct holders *holders, unsigned most);
/* Returns an array with the names of all the roots in a group. */
json_t *holder_sharers_json(const struct holder *group);
json_t *amounts_json(const GArray *amounts, unsigned most);

#endif
