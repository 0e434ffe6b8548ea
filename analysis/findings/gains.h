/*
 * Finds under which holders a growing type grew. The holder with most of the type may be a table
 * that never changes, so size alone does not tell.
 *
 * There are two tests, and a holder's gain is the lower of what they give. The holder must have
 * gained between two snapshots. It must also still have objects that were born in the middle of the
 * growth. A constant table can pass the first test, if the earlier snapshot was taken while the
 * table was being built. A cache that turns over slowly can pass the second.
 */
#ifndef GCLIFE_GAINS_H
#define GCLIFE_GAINS_H

#include "growers.h"
#include "heap/answer.h"

/* A root, or a group of roots that share the objects, and its part of a grower's gain. */
struct gain {
	const struct holder *holder;
	double bytes;
};

/* `growers` has the largest first. Returns null if the process has no snapshot that can be read. */
struct gains *gains_new(struct finder *finder, const struct course *course,
                        const GPtrArray *growers);
void gains_free(struct gains *gains);

/* Returns a new array of struct gain, the largest first, with those that are worth naming. */
GArray *gains_by_holder(const struct gains *gains, const struct grower *grower);
/* Returns a new array with the last step of each path from a holder to the type, the largest first.
 */
GPtrArray *gains_paths(struct gains *gains, const struct grower *grower,
                       const struct holder *holder);
/*
 * Returns the field through which a step grew, among several that lead to it from its parent.
 * Returns null if that is not known.
 */
const char *gains_field(struct gains *gains, const struct step *step);

#endif
